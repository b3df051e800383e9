// Zero bytes divide the input into a command line with a word on each line, the contents of every options file, and
// the two environment variables. No file is opened: the parser is given its reader, and -Xlog only names its files.
#include <algorithm>

#include "base/check.h"
#include "base/flag_table.h"
#include "base/units.h"
#include "gc/heap_sizes.h"
#include "runtime/launch/option_parser.h"

namespace weft {
namespace {

constinit std::string_view fuzzed_file;

std::string_view take_until(char end, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

void parse_fuzzed_options(std::string_view input) {
  std::vector<std::string> words;
  for (std::string_view lines = take_until('\0', input); !lines.empty();) words.emplace_back(take_until('\n', lines));
  fuzzed_file = take_until('\0', input);
  const EnvironmentOptions environment{take_until('\0', input), take_until('\0', input)};

  Arguments arguments;
  Flags values;
  OptionParser parser(arguments, values, [](const std::string& path) {
    return path == "missing" ? std::nullopt : std::optional(std::string(fuzzed_file));
  });
  if (OptionParser::Outcome error = parser.parse(words, environment)) return WEFT_CHECK(!error->message.empty());
  describe_changed_flags(values);
  std::string error;
  const std::optional<HeapSizes> sizes = HeapSizes::choose(values, 16 * kGiB, 4, error);
  if (!sizes) return WEFT_CHECK(!error.empty());
  WEFT_CHECK(sizes->region > 0 && sizes->max % sizes->region == 0 && sizes->initial <= sizes->max &&
             sizes->workers > 0);
}

}  // namespace
}  // namespace weft

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weft::parse_fuzzed_options({reinterpret_cast<const char*>(data), size});
  return 0;
}
