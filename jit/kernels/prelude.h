// All that the kernels include. It comes before any `target` attribute, so that a function of the standard library,
// of which the linker keeps one copy, is never compiled for a higher level.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "jit/kernels/kernels.h"
