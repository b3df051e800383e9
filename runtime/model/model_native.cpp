// weft.litmus.Model's native method.
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/flags.h"
#include "memory_model/search.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/model/java_program.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft::model {
namespace {

Result<Ref> new_result_rows(Thread& self, const SearchResult& result) {
  std::string runs = std::to_string(result.runs);
  std::vector<std::vector<std::string_view>> rows{{result.limit, runs}};
  for (const auto& [conclusion, witness] : result.endings) {
    Ending ending = conclusion.ending;
    std::string_view how = ending == Ending::kCompleted ? "completed" : ending == Ending::kThrew ? "threw" : "stuck";
    std::string_view text = conclusion.text;
    if (how == "stuck" && text.empty()) text = ending == Ending::kDeadlock ? "deadlock" : "an actor never ends";
    rows.push_back({how, text});
    rows.back().insert(rows.back().end(), witness.lines.begin(), witness.lines.end());
  }
  Class* row_class = TRY(array_class_of(self, *TRY(string_class.load(self))));
  Rooted array(self, TRY(new_object_array(self, *row_class, static_cast<int32_t>(rows.size()))));
  for (size_t i = 0; i < rows.size(); ++i) {
    Ref row = TRY(new_string_array(self, rows[i]));
    store_element<Ref>(array.get(), i, row);
  }
  return array.get();
}

}  // namespace

JVM_EXPORT jobjectArray Java_weft_litmus_Model_explore(JNIEnv* env, jobject harness, jobjectArray threads,
                                                       jlong nanos) {
  int64_t deadline = monotonic_nanos() + nanos;
  JavaProgram program;
  bool is_ready = in_vm(env, [&](Thread& self) -> Result<bool> {
    if (!flags.ObserveActions)
      return throw_message(self, kIllegalStateException, "The model needs -XX:+ObserveActions");
    TRY(program.set_up(self, from_jni(harness), from_jni(threads), deadline));
    return true;
  });
  if (!is_ready) return nullptr;
  SearchResult result = search(program, {.deadline = deadline});
  return in_vm(env, [&](Thread& self) { return new_result_rows(self, result); });
}

}  // namespace weft::model
