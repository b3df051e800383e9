#include "objects/symbol.h"

#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

#include "base/mutex.h"
#include "base/units.h"
#include "objects/loader_data.h"

namespace weft {
namespace {

// In Symbol::owners, in place of a count.
constexpr uint32_t kImmortalSymbol = UINT32_MAX;
constexpr int kSymbolShardBits = 6;

// The high bits of a hash choose the shard and the low bits the bucket.
class alignas(kCacheLineSize) SymbolShard {
 public:
  // Sets `counted` if the caller now owns a count that it must release.
  Symbol* acquire(std::string_view text, uint32_t hash, bool immortal, bool& counted) {
    MutexLock lock(mutex_);
    if (size_ >= bucket_count_) grow();
    Symbol*& bucket = buckets_[hash & (bucket_count_ - 1)];
    Symbol* symbol = bucket;
    while (symbol && (symbol->hash != hash || symbol->view() != text)) symbol = symbol->next;
    if (!symbol) {
      size_t size = sizeof(Symbol) + text.size() + 1;
      auto* memory = static_cast<char*>(allocate_frozen_symbol ? allocate_frozen_symbol(size) : ::operator new(size));
      memory[sizeof(Symbol) + text.copy(memory + sizeof(Symbol), text.size())] = '\0';
      symbol = bucket = new (memory) Symbol{bucket, 0, hash, static_cast<uint32_t>(text.size())};
      ++size_;
    }
    if (immortal || allocate_frozen_symbol) symbol->owners = kImmortalSymbol;
    counted = symbol->owners != kImmortalSymbol;
    if (counted) ++symbol->owners;
    return symbol;
  }

  void release(Symbol* symbol) {
    MutexLock lock(mutex_);
    if (symbol->owners == kImmortalSymbol) return;
    if (--symbol->owners > 0) return;
    Symbol** link = &buckets_[symbol->hash & (bucket_count_ - 1)];
    while (*link != symbol) link = &(*link)->next;
    *link = symbol->next;
    --size_;
    ::operator delete(symbol);
  }

 private:
  void grow() REQUIRES(mutex_) {
    uint32_t count = bucket_count_ ? 4 * bucket_count_ : 256;
    auto** grown = new Symbol*[count]();
    for (uint32_t i = 0; i < bucket_count_; ++i) {
      while (Symbol* symbol = buckets_[i]) {
        buckets_[i] = symbol->next;
        symbol->next = std::exchange(grown[symbol->hash & (count - 1)], symbol);
      }
    }
    delete[] std::exchange(buckets_, grown);
    bucket_count_ = count;
  }

  Mutex mutex_;
  Symbol** buckets_ GUARDED_BY(mutex_) = nullptr;
  uint32_t bucket_count_ GUARDED_BY(mutex_) = 0;
  uint32_t size_ GUARDED_BY(mutex_) = 0;
};

constinit SymbolShard symbol_shards[1 << kSymbolShardBits];

SymbolShard& symbol_shard_of(uint32_t hash) { return symbol_shards[hash >> (32 - kSymbolShardBits)]; }

Symbol* acquire_symbol(std::string_view text, bool immortal, bool& counted) {
  uint32_t hash = hash_text(text);
  counted = false;
  if (auto* frozen = frozen_symbols.find<Symbol>(hash, [&](const Symbol& each) { return each.view() == text; }))
    return frozen;
  return symbol_shard_of(hash).acquire(text, hash, immortal, counted);
}

}  // namespace

WEFT_IN_SNAPSHOT constinit FrozenIndex frozen_symbols;

uint32_t hash_text(std::string_view text) { return static_cast<uint32_t>(std::hash<std::string_view>()(text)); }

const Symbol* intern(std::string_view text) {
  bool counted;
  return acquire_symbol(text, true, counted);
}

const Symbol* intern(LoaderData& owner, std::string_view text) {
  bool counted;
  Symbol* symbol = acquire_symbol(text, owner.is_immortal(), counted);
  if (counted) owner.adopt_symbol(symbol);
  return symbol;
}

void release_symbol(const Symbol* symbol) { symbol_shard_of(symbol->hash).release(const_cast<Symbol*>(symbol)); }

TemporarySymbol::TemporarySymbol(std::string_view text) {
  bool counted;
  symbol_ = acquire_symbol(text, false, counted);
}

TemporarySymbol::~TemporarySymbol() { release_symbol(symbol_); }

}  // namespace weft
