#include "base/cgroup.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace weft {
namespace {

// Version 1 spells "no limit" as a number close to 2^63.
constexpr size_t kUnlimitedMemory = size_t{1} << 62;

bool list_contains(std::string_view list, std::string_view item) {
  const auto items = split_text(list, ',');
  return std::find(items.begin(), items.end(), item) != items.end();
}

// The first line of a control file; empty if there is none.
std::string read_control(const std::string& path) {
  const std::string text = read_text_file(path).value_or("");
  return text.substr(0, text.find('\n'));
}

void tighten(std::optional<size_t>& limit, std::optional<size_t> value) {
  if (value && (!limit || *value < *limit)) limit = value;
}

// No limit is a quota of "max" or -1, which does not parse.
std::optional<size_t> quota_in_processors(std::string_view quota_text, std::string_view period_text) {
  const auto quota = parse_number<size_t>(quota_text), period = parse_number<size_t>(period_text);
  if (!quota || !period || *quota == 0 || *period == 0) return std::nullopt;
  return (*quota + *period - 1) / *period;
}

class CgroupTree {
 public:
  explicit CgroupTree(const std::string& root)
      : root_(root),
        memberships_(read_text_file(root + "/proc/self/cgroup").value_or("")),
        mounts_(read_text_file(root + "/proc/self/mountinfo").value_or("")) {}

  // The directories of this process's group and its visible ancestors, in the version 1 hierarchy of `controller`,
  // or in the version 2 hierarchy if that is empty.
  std::vector<std::string> directories(std::string_view controller) const {
    const std::optional<std::string_view> group = group_path(controller);
    if (!group) return {};
    for (std::string_view line : split_text(mounts_, '\n')) {
      if (line.find(controller.empty() ? " - cgroup2 " : " - cgroup ") == std::string_view::npos) continue;
      const auto fields = split_text(line, ' ');  // See proc_pid_mountinfo(5).
      if (fields.size() < 10 || (!controller.empty() && !list_contains(fields.back(), controller))) continue;
      // A container mounts only its own subtree.
      std::string_view below = *group;
      if (fields[3] != "/" && !consume_prefix(below, fields[3])) below = "";
      std::vector<std::string> found{root_ + std::string(fields[4]) + "/"};
      for (std::string_view name : split_text(below, '/')) {
        if (!name.empty()) found.push_back(found.back() + std::string(name) + "/");
      }
      return found;
    }
    return {};
  }

 private:
  std::optional<std::string_view> group_path(std::string_view controller) const {
    for (std::string_view line : split_text(memberships_, '\n')) {
      const auto fields = split_text(line, ':');  // The path, last, may itself hold colons.
      if (fields.size() >= 3 && list_contains(fields[1], controller))
        return line.substr(fields[2].data() - line.data());
    }
    return std::nullopt;
  }

  std::string root_, memberships_, mounts_;
};

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  const CgroupTree tree(root);
  CgroupLimits limits;
  for (const std::string& group : tree.directories("")) {
    tighten(limits.memory, parse_number<size_t>(read_control(group + "memory.max")));
    const std::string bandwidth = read_control(group + "cpu.max");
    const auto words = split_text(bandwidth, ' ');
    if (words.size() == 2) tighten(limits.processors, quota_in_processors(words[0], words[1]));
  }
  for (const std::string& group : tree.directories("memory")) {
    tighten(limits.memory, parse_number<size_t>(read_control(group + "memory.limit_in_bytes")));
  }
  for (const std::string& group : tree.directories("cpu")) {
    tighten(limits.processors,
            quota_in_processors(read_control(group + "cpu.cfs_quota_us"), read_control(group + "cpu.cfs_period_us")));
  }
  if (limits.memory >= kUnlimitedMemory) limits.memory.reset();
  return limits;
}

}  // namespace weft
