#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace weft::model {

// The recent results of a function of metadata that is never unloaded, for questions that are asked at every access.
template <typename Metadata, typename Answer, Answer (*kFind)(const Metadata&)>
class AnswerCache {
 public:
  Answer operator()(const Metadata& asked) {
    auto& [known, answer] = entries_[reinterpret_cast<uintptr_t>(&asked) * 0x9e37'79b9'7f4a'7c15 >> (64 - kBits)];
    if (known != &asked) known = &asked, answer = kFind(asked);
    return answer;
  }

 private:
  static constexpr int kBits = 10;

  std::array<std::pair<const Metadata*, Answer>, 1 << kBits> entries_{};
};

}  // namespace weft::model
