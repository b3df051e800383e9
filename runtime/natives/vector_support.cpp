// The Vector API runs its Java fallbacks: the compiler has no vector operations.
#include "runtime/natives/builtins.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

int32_t register_vector_natives(Thread&) { return 0; }
int32_t hardware_lane_count(Thread&, Ref /*element_class*/) { return -1; }
Result<Ref> usable_vector_features(Thread& self) { return new_string(self, std::string_view("")); }

const BuiltinClass kVectorBuiltins("jdk/internal/vm/vector/VectorSupport",
                                   {
                                       builtin<register_vector_natives>("registerNatives", "()I"),
                                       builtin<hardware_lane_count>("getMaxLaneCount", "(Ljava/lang/Class;)I"),
                                       builtin<usable_vector_features>("getCPUFeatures", "()Ljava/lang/String;"),
                                   });

}  // namespace
}  // namespace weft
