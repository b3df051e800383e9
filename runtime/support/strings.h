// java.lang.String from C++. Text is modified UTF-8. Functions that take the thread are safepoints.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gc/heap.h"
#include "objects/frozen_index.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

Result<Ref> new_string(Thread& self, std::string_view text);
Result<Ref> new_string(Thread& self, std::u16string_view text);
Result<Ref> new_string_array(Thread& self, std::span<const std::string_view> texts);
Result<Ref> intern_string(Thread& self, std::string_view text);
Result<Ref> intern_string(Thread& self, Ref string);

int32_t string_length(Ref string);
std::string to_utf8(Ref string);
std::u16string to_utf16(Ref string);
std::u16string to_utf16(Ref string, int32_t start, int32_t count);

// The intern table holds its strings weakly.
RootSource& interned_string_roots();
// The snapshot's interned strings, as roots of the boot loader, and the key that each has there.
extern FrozenIndex frozen_strings;
std::optional<uint32_t> hash_if_interned(Ref string);

}  // namespace weft
