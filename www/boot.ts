// Starts the page.
import start from "./app.js";

try {
  await start();
} catch (error) {
  document.body.textContent = `ir3lab could not start: ${error}`;
}

// Only secure origins have service workers; elsewhere the page just needs the network.
navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
