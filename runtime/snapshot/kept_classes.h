// Which classes stay initialised in a snapshot.
//
// A class is a candidate if its statics cannot change, or if it is listed as caching only what is true of every run.
// While a snapshot is made, no instruction skips the check for a class that is not kept, so every use of one comes
// here. A candidate is kept unless its initialiser has used such a class's static members or instances, or a native
// method that can tell one run from another. That is how properties, clocks, the environment and the machine stay out.
#pragma once

#include <string>

#include "base/flags.h"
#include "objects/class.h"

namespace weft {

namespace snapshot {

bool is_kept(const Class& klass);
// A static of a class that is not kept, which the library expects to find set when it initialises that class.
bool is_archived_static(const Field& field);
// Whether the snapshot has the value of this static, and not zero.
bool is_saved_static(const Field& field);
// For a method handle to one of its static members or constructors.
bool needs_initialization_barrier(const Class& klass);
// What the library wants called when the class is restored, or null.
Method* runtime_setup_of(const Class& klass);

// Each notes a use by the initialiser that is running, and tells whether later uses need no notice.
bool note_use(const Field& static_field, bool is_store);
bool note_use(const Method& static_method);
bool note_use(const Class& instantiated);
void begin_initializer(const Class& klass);
void end_initializer();

}  // namespace snapshot

// For an instruction that has just had a class initialised: whether it may be rewritten to skip that.
inline bool may_skip_initialization(const Field& field, bool is_store) {
  return flags.DumpSharedSpaces ? snapshot::note_use(field, is_store) : field.holder->is_initialized();
}
inline bool may_skip_initialization(const Method& method) {
  return flags.DumpSharedSpaces ? snapshot::note_use(method) : method.holder->is_initialized();
}
inline bool may_skip_initialization(const Class& klass) {
  return flags.DumpSharedSpaces ? snapshot::note_use(klass) : klass.is_initialized();
}

// Around a class's initialiser.
class InitializerWatch {
 public:
  explicit InitializerWatch(const Class& klass) {
    if (flags.DumpSharedSpaces) snapshot::begin_initializer(klass);
  }
  ~InitializerWatch() {
    if (flags.DumpSharedSpaces) snapshot::end_initializer();
  }
  InitializerWatch(const InitializerWatch&) = delete;
};

}  // namespace weft
