//! glslang and naga for native builds. Each call turns a request into an answer, both plain bytes, or says how the
//! library failed. The page and the npm package load the same two as wasm modules instead.

#[cfg(unix)]
mod child;

#[cfg(unix)]
use child::isolated;

unsafe extern "C" {
    fn ir3lab_glslang_compile(request: *const u8, length: usize) -> *mut u8;
    fn ir3lab_glslang_free(answer: *mut u8);
}

pub fn glsl(request: &[u8]) -> Result<Vec<u8>, String> {
    isolated(|| {
        // SAFETY: the request is only read. The answer is never null, and holds as many bytes after its first word as
        // that word says. They are copied before it is freed.
        unsafe {
            let answer = ir3lab_glslang_compile(request.as_ptr(), request.len());
            let length = answer.cast::<u32>().read_unaligned() as usize;
            let bytes = std::slice::from_raw_parts(answer.add(size_of::<u32>()), length).to_vec();
            ir3lab_glslang_free(answer);
            bytes
        }
    })
}

pub fn wgsl(request: &[u8]) -> Result<Vec<u8>, String> {
    isolated(|| wgsl::translate(request))
}

/// Without `fork`, the library runs in this process.
#[cfg(not(unix))]
fn isolated(work: impl FnOnce() -> Vec<u8>) -> Result<Vec<u8>, String> {
    Ok(work())
}
