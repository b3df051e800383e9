// One compilation, from bytecode to installed code.
#pragma once

#include "jit/frontend/frontend.h"

namespace weft {

// Whether the compiler and the flags take this method at all.
bool may_compile(const jit::GraphRequest& request);
// Nothing if the request has been met as well as it will be. Its own pipeline does not count, here or below.
std::optional<jit::Pipeline> next_pipeline(const jit::GraphRequest& request);
// Thread-safe. If it fails, the method goes on being interpreted. A safepoint.
void compile(Thread& self, const jit::GraphRequest& request);
// The method goes on being interpreted, and stops asking.
void give_up_on(const jit::GraphRequest& request);
uint32_t next_compilation_number();

}  // namespace weft
