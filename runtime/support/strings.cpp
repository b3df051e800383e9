#include "runtime/support/strings.h"

#include <algorithm>

#include "base/mutex.h"
#include "gc/weak_set.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/modified_utf8.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownField<Ref> string_value_field("java/lang/String", "value");
constinit KnownField<int8_t> string_coder_field("java/lang/String", "coder");

// What a String holds. Text that fits Latin-1 is never held as UTF-16, so equal strings have equal contents.
struct StringContents {
  std::string bytes;
  bool is_utf16 = false;

  bool operator==(const StringContents&) const = default;
};

StringContents contents_of(std::u16string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char16_t unit) { return unit <= UINT8_MAX; }))
    return {std::string(text.begin(), text.end()), false};
  return {std::string(reinterpret_cast<const char*>(text.data()), 2 * text.size()), true};
}

StringContents contents_of(std::string_view text) {
  return is_plain_ascii(text) ? StringContents{std::string(text), false} : contents_of(decode_modified_utf8(text));
}

StringContents contents_of(Ref string, size_t start, size_t count) {
  int8_t coder = string_coder_field.get(string);
  StringContents contents{std::string(count << coder, '\0'), coder != 0};
  if (count > 0) {
    read_primitives(string_value_field.get(string), element_offset<int8_t>(start << coder), contents.bytes.data(),
                    contents.bytes.size());
  }
  return contents;
}

StringContents contents_of(Ref string) { return contents_of(string, 0, string_length(string)); }

std::u16string units_of(const StringContents& contents) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(contents.bytes.data());
  if (!contents.is_utf16) return {bytes, bytes + contents.bytes.size()};
  return {reinterpret_cast<const char16_t*>(bytes), contents.bytes.size() / 2};
}

Result<Ref> new_string_with(Thread& self, const StringContents& contents) {
  if (contents.bytes.size() > kMaxArrayLength) return throw_out_of_memory(self, Exhausted::kArraySize);
  Rooted value(self, TRY(new_primitive_array(self, BasicType::kByte, static_cast<int32_t>(contents.bytes.size()))));
  write_primitives(value.get(), element_offset<int8_t>(0), contents.bytes.data(), contents.bytes.size());
  Ref string = TRY(new_instance(self, *string_class.if_loaded()));
  string_coder_field.set(string, contents.is_utf16 ? 1 : 0);
  string_value_field.set(string, value.get());
  return string;
}

// Strings by the hash of their contents. A young collection visits only the entries that are listed as young.
class InternTable final : public RootSource {
 public:
  // The interned string with these contents, or else `candidate`, which is entered unless it is null.
  Ref find_or_add(const StringContents& contents, Ref candidate) {
    uint32_t hash = hash_text(contents.bytes);
    auto matches = [&](Ref string) { return contents_of(string) == contents; };
    if (const Ref* root = frozen_strings.find<Ref>(hash, [&](const Ref& each) { return matches(load_root(&each)); }))
      return load_root(root);
    Shard& shard = shards_[hash >> (32 - kShardBits)];
    MutexLock lock(shard.mutex);
    if (Ref known = shard.strings.find(hash, matches)) return known;
    if (candidate) shard.strings.add(hash, candidate);
    return candidate;
  }

  void sweep_weak(FunctionRef<bool(Ref*)> update, bool young_only) override {
    for (Shard& shard : shards_) {
      MutexLock lock(shard.mutex);
      shard.strings.sweep(*the_heap, update, young_only);
    }
  }

  void sweep_dead(Thread& self) override {
    for (Shard& shard : shards_) {
      for (size_t position = 0;; self.poll()) {
        MutexLock lock(shard.mutex);
        if (!shard.strings.drop_some_dead(position)) break;
      }
    }
  }

 private:
  static constexpr int kShardBits = 6;

  struct alignas(kCacheLineSize) Shard {
    Mutex mutex;
    WeakSet strings GUARDED_BY(mutex);
  };

  Shard shards_[1 << kShardBits];
};

// Never destroyed: daemon threads outlive static destructors.
InternTable& intern_table() {
  static InternTable& table = *new InternTable;
  return table;
}

}  // namespace

WEFT_IN_SNAPSHOT constinit FrozenIndex frozen_strings;

Result<Ref> new_string(Thread& self, std::string_view text) { return new_string_with(self, contents_of(text)); }

Result<Ref> new_string(Thread& self, std::u16string_view text) { return new_string_with(self, contents_of(text)); }

Result<Ref> new_string_array(Thread& self, std::span<const std::string_view> texts) {
  Rooted array(self, TRY(new_object_array(self, *string_class.if_loaded(), static_cast<int32_t>(texts.size()))));
  for (size_t i = 0; i < texts.size(); ++i) {
    Ref string = TRY(new_string(self, texts[i]));
    store_element<Ref>(array.get(), i, string);
  }
  return array.get();
}

Result<Ref> intern_string(Thread& self, std::string_view text) {
  StringContents contents = contents_of(text);
  if (Ref known = intern_table().find_or_add(contents, nullptr)) return known;
  return intern_table().find_or_add(contents, TRY(new_string_with(self, contents)));
}

Result<Ref> intern_string(Thread&, Ref string) { return intern_table().find_or_add(contents_of(string), string); }

std::optional<uint32_t> hash_if_interned(Ref string) {
  StringContents contents = contents_of(string);
  if (intern_table().find_or_add(contents, nullptr) != string) return std::nullopt;
  return hash_text(contents.bytes);
}

int32_t string_length(Ref string) {
  Ref value = string_value_field.get(string);
  // JNI can make a String without running a constructor.
  return value ? array_length(value) >> string_coder_field.get(string) : 0;
}

std::string to_utf8(Ref string) {
  StringContents contents = contents_of(string);
  if (!contents.is_utf16 && is_plain_ascii(contents.bytes)) return std::move(contents.bytes);
  return encode_modified_utf8(units_of(contents));
}

std::u16string to_utf16(Ref string) { return units_of(contents_of(string)); }

std::u16string to_utf16(Ref string, int32_t start, int32_t count) {
  return units_of(contents_of(string, start, count));
}

RootSource& interned_string_roots() { return intern_table(); }

}  // namespace weft
