// The one function through which ir3lab uses glslang. `crates/workbench/src/source/library.rs` has the request and the
// answer. They are plain bytes, so that the call is the same to a library, a child process and a wasm module.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "SPIRV/GlslangToSpv.h"
#include "glslang/Public/ResourceLimits.h"
#include "glslang/Public/ShaderLang.h"

#ifdef __wasm__
#include <filesystem>

// glslang names this for a kind of message that is never asked for, and WASI's library lacks it.
std::filesystem::path std::filesystem::__absolute(const path& relative, error_code*) { return relative; }

#define EXPORT(name) extern "C" __attribute__((export_name(#name)))
#else
#define EXPORT(name) extern "C"
#endif

namespace {

const size_t DEEPEST_INCLUDE = 64;

// Hands out the fields of a request, each of which ends in a NUL.
class Fields {
public:
    Fields(const char* bytes, size_t length) : next(bytes), end(bytes + length) {}

    bool done() const { return next >= end; }

    std::string take() {
        const char* start = next;
        while (next < end && *next) ++next;
        std::string field(start, next);
        if (next < end) ++next;
        return field;
    }

private:
    const char* next;
    const char* end;
};

// The files that came with the request, by the names that `#include` gives.
class Includes : public glslang::TShader::Includer {
public:
    std::map<std::string, std::string> files;

    IncludeResult* includeSystem(const char* name, const char*, size_t depth) override {
        auto file = files.find(name);
        if (file == files.end() || depth > DEEPEST_INCLUDE) return nullptr;
        return new IncludeResult(file->first, file->second.data(), file->second.size(), nullptr);
    }

    void releaseInclude(IncludeResult* result) override { delete result; }
};

// Leaves `words` empty if the shader is refused.
void compile(Fields request, std::vector<unsigned>& words, std::string& log) {
    const auto stage = static_cast<EShLanguage>(std::atoi(request.take().c_str()));
    const bool isVulkan = request.take() == "vulkan";
    const int defaultVersion = std::atoi(request.take().c_str());
    const std::string preamble = request.take(), source = request.take();
    Includes includes;
    while (!request.done()) {
        const std::string name = request.take();
        includes.files[name] = request.take();
    }

    glslang::TShader shader(stage);
    const char* text = source.c_str();
    shader.setStrings(&text, 1);
    shader.setPreamble(preamble.c_str());
    unsigned messages = EShMsgDisplayErrorColumn;
    // The modes that target SPIR-V refuse old versions, so GL and ES are parsed with no target at all.
    if (isVulkan) {
        shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
        shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
        shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_6);
        messages |= EShMsgSpvRules | EShMsgVulkanRules;
    }
    // These give the lengths of built-in arrays, which must fit their slots.
    TBuiltInResource limits = *GetDefaultResources();
    limits.maxDrawBuffers = limits.maxTextureCoords = limits.maxLights = limits.maxClipPlanes = 8;
    const bool isParsed = shader.parse(&limits, defaultVersion, false, static_cast<EShMessages>(messages), includes);
    log = shader.getInfoLog();
    if (!isParsed) return;

    glslang::TProgram program;
    program.addShader(&shader);
    const bool isLinked = program.link(static_cast<EShMessages>(messages));
    log += program.getInfoLog();
    if (!isLinked) return;

    spv::SpvBuildLogger logger;
    glslang::SpvOptions options;
    options.generateDebugInfo = true;
    glslang::GlslangToSpv(*program.getIntermediate(stage), words, &logger, &options);
    log += logger.getAllMessages();
}

}  // namespace

// The answer starts with its own length, as a 32-bit word. Give it back with `ir3lab_glslang_free`.
EXPORT(compile) uint8_t* ir3lab_glslang_compile(const char* request, size_t length) {
    static const bool isReady = glslang::InitializeProcess();
    std::vector<unsigned> words;
    std::string log;
    if (isReady) compile(Fields(request, length), words, log);

    const uint32_t head[2] = {uint32_t(4 + 4 * words.size() + log.size()), uint32_t(words.size())};
    auto* answer = static_cast<uint8_t*>(std::malloc(4 + head[0]));
    if (!answer) std::abort();
    std::memcpy(answer, head, sizeof head);
    if (!words.empty()) std::memcpy(answer + sizeof head, words.data(), 4 * words.size());
    std::memcpy(answer + sizeof head + 4 * words.size(), log.data(), log.size());
    return answer;
}

EXPORT(allocate) void* ir3lab_glslang_allocate(size_t length) { return std::malloc(length); }

EXPORT(release) void ir3lab_glslang_free(void* bytes) { std::free(bytes); }
