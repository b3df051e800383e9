// The agents that have started, and what their transformers do to classes as they load.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "runtime/loading/class_definition.h"

namespace weft {

inline constexpr std::string_view kInstrumentationImpl = "sun/instrument/InstrumentationImpl";

// Never freed. Each has two lists of transformers: those that ask to retransform come second, after all others of
// every agent.
struct Agent {
  Ref* instrumentation;  // A global handle.
  bool can_retransform;
  Shared<bool> has_transformers[2] = {};
  Shared<Agent*> next = {};
};

// A safepoint.
Result<Agent*> add_agent(Thread& self, Ref instrumentation, bool can_retransform);
void set_has_transformers(Agent& agent, bool retransforms, bool has_any);

// The lists that are not empty. Relaxed: a class that loads while a transformer is being added may miss it.
inline constinit std::atomic<int> transformer_lists = 0;
inline bool has_transformers() { return transformer_lists.load(std::memory_order_relaxed) != 0; }

// Offers the class file to every transformer. If any changes it, `definition` then names the bytes in `storage`. A
// failure leaves it as the earlier ones made it. A safepoint.
void transform_class_file(Thread& self, LoaderData& loader, ClassDefinition& definition, std::vector<uint8_t>& storage);

// A transformer wraps a native method by renaming it with a prefix; see Instrumentation.setNativeMethodPrefix.
void set_native_prefixes(const Agent& agent, bool retransforms, std::vector<std::string> prefixes);
// From a renamed method to the wrapper that has its first name, and back. Null if there is none. No safepoint.
Method* wrapper_of_native(const Method& renamed);
Method* native_wrapped_by(const Method& wrapper);

}  // namespace weft
