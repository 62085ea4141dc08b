// Part of glslang, as one translation unit: most of a file's time goes into the headers that all share.
#include "SPIRV/GlslangToSpv.cpp"
#include "SPIRV/SpvBuilder.cpp"
#include "SPIRV/SpvPostProcess.cpp"
#include "SPIRV/InReadableOrder.cpp"
#include "SPIRV/Logger.cpp"
