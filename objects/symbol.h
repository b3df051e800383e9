// Interned modified UTF-8: equal text is the same Symbol. A symbol lives as long as any of its owners: the VM,
// a loader, or a TemporarySymbol. Nothing here reaches a safepoint.
#pragma once

#include <cstdint>
#include <string_view>

#include "objects/frozen_index.h"

namespace weft {

class LoaderData;

struct Symbol {
  // Both belong to the table, under the lock of the symbol's shard.
  Symbol* next;
  uint32_t owners;
  uint32_t hash;
  uint32_t length;

  const char* c_str() const { return reinterpret_cast<const char*>(this + 1); }
  std::string_view view() const { return {c_str(), length}; }
};

// For names in the VM's own source: the symbol is never freed.
const Symbol* intern(std::string_view text);
const Symbol* intern(LoaderData& owner, std::string_view text);
// Gives up one count of Symbol::owners.
void release_symbol(const Symbol* symbol);
// What Symbol::hash is for this text.
uint32_t hash_text(std::string_view text);

extern FrozenIndex frozen_symbols;
// Set while a snapshot is made: gives the memory of each new symbol, which is then never freed.
inline constinit void* (*allocate_frozen_symbol)(size_t size) = nullptr;

// For names that a program asks about.
class TemporarySymbol {
 public:
  explicit TemporarySymbol(std::string_view text);
  ~TemporarySymbol();
  TemporarySymbol(const TemporarySymbol&) = delete;
  const Symbol* get() const { return symbol_; }

 private:
  Symbol* symbol_;
};

}  // namespace weft
