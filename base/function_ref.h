#pragma once

#include <type_traits>
#include <utility>

namespace weft {

// A borrowed callable: two words, no allocation. It must not outlive the callable.
template <typename Signature>
class FunctionRef;

template <typename R, typename... Arguments>
class FunctionRef<R(Arguments...)> {
 public:
  template <typename F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef> && std::is_invocable_r_v<R, F&, Arguments...>)
  FunctionRef(F&& callable)
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))),
        invoke_([](void* target, Arguments... arguments) -> R {
          return (*static_cast<std::remove_reference_t<F>*>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  R operator()(Arguments... arguments) const { return invoke_(callable_, std::forward<Arguments>(arguments)...); }

 private:
  void* callable_;
  R (*invoke_)(void*, Arguments...);
};

}  // namespace weft
