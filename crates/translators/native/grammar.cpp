// The generated parser, whose macros would leak into any file that followed it.
#include "glslang/MachineIndependent/glslang_tab.cpp"
