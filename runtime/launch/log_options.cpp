#include "runtime/launch/log_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "base/text.h"
#include "runtime/launch/option_parser.h"

namespace weft {
namespace {

using LogOptionError = std::optional<std::string>;

// HotSpot 25 accepts these, so a command line that names one must not fail here.
constexpr std::string_view kHotSpotLogTags =
    "add age alloc annotation aot arguments array attach barrier blocks bot breakpoint bytecode cause cds census "
    "class classhisto cleanup codecache compaction compilation condy constantpool constraints container "
    "continuations coops cpu cset data datacreation dcmd decoder defaultmethods deoptimization dependencies director "
    "dump dynamic ergo event exceptions exit fastlock finalizer fingerprint free freelist gc handshake hashtables "
    "heap heapdump humongous ihop iklass indy init inlinecache inlining install interpreter itables jfr jit jmethod "
    "jni jvmci jvmti lambda library link liveness load loader logging malloc map mark marking membername memops "
    "metadata metaspace methodcomparator methodhandles methodtrace mirror mmu module monitorinflation "
    "monitormismatch monitortable native nestmates nmethod nmt normalize numa objecttagging obsolete oldobject oom "
    "oopmap oops oopstorage os owner page pagesize parser patch path perf periodic phases plab placeholders preempt "
    "preorder preview promotion ptrqueue purge record redefine ref refine region reloc remset resolve safepoint "
    "sampling scavenge sealed setting smr stackbarrier stackmap stacktrace stackwalk start startup startuptime state "
    "stats streaming stringdedup stringtable stubs subclass survivor suspend sweep symboltable system table task "
    "thread throttle timer tlab tracking training trimnative unload unmap unshareable update valuebasedclasses "
    "verification verify vmmutex vmoperation vmthread vtables vtablestubs";

// In the order of LogDecorator.
constexpr std::string_view kDecoratorNames[kLogDecoratorCount] = {
    "time",        "utctime",  "uptime", "timemillis", "uptimemillis", "timenanos",
    "uptimenanos", "hostname", "pid",    "tid",        "level",        "tags"};
constexpr std::string_view kShortDecoratorNames[kLogDecoratorCount] = {"t",  "utc", "u", "tm", "um", "tn",
                                                                       "un", "hn",  "p", "ti", "l",  "tg"};

constexpr size_t kMostTagsInSelection = 5, kMostLogArchives = 1000;

bool equal_but_for_case(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

std::optional<size_t> index_of_name(std::span<const std::string_view> names, std::string_view name) {
  for (size_t i = 0; i < names.size(); i++) {
    if (equal_but_for_case(names[i], name)) return i;
  }
  return std::nullopt;
}

std::string invalid_in_selection(std::string_view what, std::string_view name,
                                 std::span<const std::string_view> choices) {
  std::string advice;
  size_t best = name.size() / 3 + 1;
  for (std::string_view choice : choices) {
    const size_t distance = edit_distance(name, choice, best);
    if (distance >= best) continue;
    best = distance;
    advice = fmt::format(" Did you mean '{}'?", choice);
  }
  return fmt::format("Invalid {} '{}' in log selection.{}", what, name, advice);
}

struct LogSelection {
  LogOptionError parse(std::string_view text) {
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      const std::optional<size_t> index = index_of_name(kLogLevelNames, text.substr(equals + 1));
      if (!index) return invalid_in_selection("level", text.substr(equals + 1), kLogLevelNames);
      level = static_cast<LogLevel>(*index);
      text = text.substr(0, equals);
    }
    is_wildcard = text.ends_with('*') || equal_but_for_case(text, "all");
    if (equal_but_for_case(text, "all")) return {};
    if (is_wildcard) text.remove_suffix(1);
    const std::vector<std::string_view> known = split_text(kHotSpotLogTags, ' ');
    for (std::string_view tag : split_text(text, '+')) {
      if (!index_of_name(known, tag)) return invalid_in_selection("tag", tag, known);
      if (index_of_name(tags, tag)) return fmt::format("Log selection contains duplicates of tag {}.", tag);
      if (tags.size() == kMostTagsInSelection) {
        return fmt::format("Too many tags in log selection '{}' (can only have up to {} tags).", text, tags.size());
      }
      tags.push_back(tag);
    }
    return {};
  }

  bool matches(std::string_view topic) const {
    const std::vector<std::string_view> offered = split_text(topic, ',');
    return (is_wildcard || offered.size() == tags.size()) &&
           std::all_of(tags.begin(), tags.end(), [&](std::string_view tag) { return index_of_name(offered, tag); });
  }

  std::vector<std::string_view> tags;
  bool is_wildcard = false;
  LogLevel level = LogLevel::kInfo;
};

LogOptionError apply_selections(std::string_view list, LogOutputConfig& output, std::vector<std::string>& ignored) {
  for (std::string_view text : split_text(list.empty() ? "all" : list, ',')) {
    LogSelection selection;
    if (LogOptionError error = selection.parse(text)) return error;
    bool has_matched = false;
    for (size_t topic = 0; topic < kLogTopicCount; topic++) {
      if (!selection.matches(kLogTopicTags[topic])) continue;
      output.levels[topic] = selection.level;
      has_matched = true;
    }
    if (!has_matched && selection.level <= LogLevel::kInfo) ignored.emplace_back(text);
  }
  return {};
}

LogOptionError apply_decorators(std::string_view list, LogOutputConfig& output) {
  output.decorators = list.empty() ? kDefaultLogDecorators : 0;
  if (list.empty() || equal_but_for_case(list, "none")) return {};
  for (std::string_view name : split_text(list, ',')) {
    std::optional<size_t> index = index_of_name(kDecoratorNames, name);
    if (!index) index = index_of_name(kShortDecoratorNames, name);
    if (!index) return fmt::format("Invalid decorator '{}'.", name);
    output.decorators |= bit_of(static_cast<LogDecorator>(*index));
  }
  return {};
}

LogOptionError apply_output_option(std::string_view option, LogOutputConfig& output) {
  if (consume_prefix(option, "foldmultilines=")) {
    // No message has more than one line.
    if (option != "true" && option != "false") return "Invalid option: foldmultilines must be 'true' or 'false'.";
  } else if (output.is_file() && consume_prefix(option, "filecount=")) {
    const std::optional<size_t> count = parse_number<size_t>(option);
    if (!count || *count > kMostLogArchives)
      return fmt::format("Invalid option: filecount must be in range [0, {}]", kMostLogArchives);
    output.file_count = *count;
  } else if (output.is_file() && consume_prefix(option, "filesize=")) {
    const std::optional<size_t> size = parse_size(option);
    if (!size) return fmt::format("Invalid option: filesize must be in range [0, {}]", SIZE_MAX);
    output.file_size = *size;
  } else {
    return fmt::format("Invalid option '{}' for log output ({}).", option.substr(0, option.find('=')), output.name);
  }
  return {};
}

LogOptionError apply_output_options(std::string_view list, LogOutputConfig& output) {
  if (list.empty()) return {};
  output.output_options = list;
  for (std::string_view option : split_text(list, ',')) {
    if (LogOptionError error = apply_output_option(option, output))
      return output.is_file() ? describe_failed_output(output, *error) : error;
  }
  return {};
}

// Leaves the name as LogOutputConfig has it.
LogOptionError normalize_output_name(std::string& name, const LogConfig& config) {
  if (name.empty()) name = "stdout";
  if (name == "stdout" || name == "stderr") return {};
  std::string_view path = name;
  if (consume_prefix(path, "#")) {
    const std::optional<size_t> index = parse_number<size_t>(path);
    if (!index || *index >= config.outputs.size()) return fmt::format("Invalid output index '{}'", name);
    name = config.outputs[*index].name;
    return {};
  }
  if (!consume_prefix(path, LogOutputConfig::kFilePrefix) && path.find('=') < path.find('"'))
    return fmt::format("Unsupported log output type: {}", name);
  if (path.find('"') != std::string_view::npos) {
    if (!path.starts_with('"') || path.find('"', 1) != path.size() - 1) {
      return "Output name can not be partially quoted. Either surround the whole name with quotation marks, or do not "
             "use quotation marks at all.";
    }
    path = path.substr(1, path.size() - 2);
  }
  name = fmt::format("{}{}", LogOutputConfig::kFilePrefix, path);
  return {};
}

// Removes the text up to the first colon that is not quoted, and that colon.
std::string_view take_log_part(std::string_view& text) {
  size_t length = 0;
  for (bool is_quoted = false; length < text.size() && (is_quoted || text[length] != ':'); length++)
    is_quoted ^= text[length] == '"';
  const std::string_view part = text.substr(0, length);
  text.remove_prefix(std::min(length + 1, text.size()));
  return part;
}

LogOptionError apply_async_mode(std::string_view mode, LogConfig& config) {
  if (!mode.empty() && mode != ":drop" && mode != ":stall")
    return fmt::format("Invalid mode '{}' for asynchronous logging.", mode.substr(1));
  config.async = mode == ":stall" ? LogOverflow::kStall : LogOverflow::kDrop;
  return {};
}

}  // namespace

std::optional<std::string> apply_log_option(std::string_view specification, LogConfig& config,
                                            std::vector<std::string>& ignored) {
  if (specification == "disable") {
    config.outputs = {LogOutputConfig("stdout"), LogOutputConfig("stderr")};
    return {};
  }
  std::string_view rest = specification;
  const std::string_view selections = take_log_part(rest);
  if (selections == "async") return apply_async_mode(specification.substr(selections.size()), config);
  if (std::count(rest.begin(), rest.end(), '"') % 2 != 0)
    return fmt::format("Missing terminating quote in -Xlog option '{}'", rest);
  std::string name(take_log_part(rest));
  const std::string_view decorators = take_log_part(rest);
  const std::string_view options = take_log_part(rest);
  if (!rest.empty())
    config.warnings.push_back({LogTopic::kLogging, fmt::format("Ignoring excess -Xlog options: \"{}\"", rest)});

  if (LogOptionError error = normalize_output_name(name, config)) return error;
  auto output = std::find_if(config.outputs.begin(), config.outputs.end(),
                             [&](const LogOutputConfig& known) { return known.name == name; });
  if (output == config.outputs.end()) output = config.outputs.emplace(output, name);
  if (LogOptionError error = apply_selections(selections, *output, ignored)) return error;
  if (LogOptionError error = apply_decorators(decorators, *output)) return error;
  if (output->option.empty()) {
    output->option = fmt::format("-Xlog:{}", specification);
    return apply_output_options(options, *output);
  }
  if (!options.empty())
    config.warnings.push_back({LogTopic::kLogging, "Output options for existing outputs are ignored."});
  return {};
}

std::string describe_log_options() {
  std::string topics, levels, decorators;
  for (std::string_view tags : kLogTopicTags) topics += fmt::format(" {}", tags);
  std::replace(topics.begin(), topics.end(), ',', '+');
  for (std::string_view name : kLogLevelNames) levels += fmt::format(" {}", name);
  for (size_t i = 0; i < kLogDecoratorCount; i++)
    decorators += fmt::format(" {} ({})", kDecoratorNames[i], kShortDecoratorNames[i]);
  return fmt::format(R"(-Xlog Usage: -Xlog[:[selections][:[output][:[decorators][:output-options]]]]

Selections are separated by commas. Each is tag[+tag...][*][=level], or all[=level].
A star also takes every set that has more tags. A later selection overrides an earlier one.
 Tag sets:{}
 Levels:{}

The output is stdout, stderr or file=NAME. Put NAME in double quotes if it has a colon.
In NAME, %p is the process id, %t the time of start-up and %hn the host.

Decorators are separated by commas. The default is uptime,level,tags; none leaves the message bare.
{}

Output options, for a file:
 filesize=SIZE   Archive the file when it reaches this size (20m; 0 is never).
 filecount=N     Keep this many archives (5; 0 keeps none, and overwrites an existing file).

-Xlog:disable forgets the -Xlog options before it.
-Xlog:async[:drop|:stall] writes stdout and stderr in the background, as files are, and says
what happens to a line when 2 MiB are waiting.

Example: -Xlog:gc*,safepoint:file=gc-%p.log:time,level,tags:filecount=10,filesize=50m
)",
                     topics, levels, decorators);
}

}  // namespace weft
