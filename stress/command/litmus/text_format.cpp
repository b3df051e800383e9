#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "stress/command/litmus/formats.h"

namespace weft::command::litmus {
namespace {

constexpr size_t kMaxRows = 100;
constexpr size_t kMaxExecutions = 5;

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string indented(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("    {}\n", line);
  return text;
}

void sort_gravest_first(std::vector<Row>& rows) {
  std::ranges::sort(rows,
                    [](const Row& a, const Row& b) { return std::tie(b.expect, a.text) < std::tie(a.expect, b.text); });
}

struct Column {
  bool is_number;
  std::vector<std::string> cells;
};

std::string lay_out(std::vector<Column> columns) {
  std::vector<std::string> lines(columns[0].cells.size());
  for (Column& column : columns) {
    size_t width = 0;
    for (std::string& cell : column.cells) {
      cell = printable(cell);
      std::ranges::replace(cell, '\n', ' ');
      width = std::max(width, cell.size());
    }
    for (size_t i = 0; i < lines.size(); i++) {
      lines[i] += fmt::format(fmt::runtime(column.is_number ? "  {:>{}}" : "  {:<{}}"), column.cells[i], width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string table_of(const Test& test) {
  std::vector<Row> rows = test.rows();
  const size_t left_out = rows.size() - std::min(rows.size(), kMaxRows);
  if (left_out > 0) {
    sort_gravest_first(rows);
    rows.resize(kMaxRows);
  }
  std::vector<Column> columns;
  const auto add_column = [&](const char* title, bool is_number, auto cell_of) {
    columns.push_back({is_number, {title}});
    for (const Row& row : rows) columns.back().cells.emplace_back(cell_of(row));
  };
  add_column("Outcome", false,
             [](const Row& row) { return row.text.empty() && !row.occurred() ? "(other)" : row.text; });
  add_column("Expectation", false, [](const Row& row) { return name_of(row.expect); });
  if (test.hardware) {
    add_column("Seen", true, [](const Row& row) { return fmt::to_string(fmt::group_digits(row.outcome.seen)); });
  }
  if (test.model) {
    const char* unreached = test.model->complete ? "unreachable" : "not found";
    add_column("Model", false, [&](const Row& row) { return row.outcome.reached ? "reachable" : unreached; });
  }
  add_column("", false, [](const Row& row) { return row.description; });
  return lay_out(columns) + (left_out > 0 ? fmt::format("  ... and {} more; --json lists all\n", left_out) : "");
}

std::string runs_of(const Test& test) {
  std::string text;
  if (const auto& run = test.hardware) {
    text += fmt::format("  Hardware: {} in {:.2f} s{}{}\n", counted(run->samples, "sample"), run->seconds,
                        run->note.empty() ? "" : "; ", run->note);
  }
  if (const auto& run = test.model) {
    text += fmt::format("  Model: {} in {:.2f} s; {}{}\n", counted(run->executions, "execution"), run->seconds,
                        run->complete ? "the search is complete" : "the search is INCOMPLETE: ", run->limit);
  }
  return text;
}

std::string executions_of(const Test& test, bool explain) {
  std::vector<Row> rows = test.rows();
  std::erase_if(rows, [&](const Row& row) {
    return !row.outcome.reached || row.expect < (explain ? Expect::kInteresting : Expect::kForbidden);
  });
  sort_gravest_first(rows);
  rows.resize(std::min(rows.size(), kMaxExecutions));
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("  The shortest execution found for the {} outcome \"{}\":\n{}", name_of(row.expect), row.text,
                        indented(row.outcome.execution));
  }
  return text;
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  constexpr std::string_view kHarmless = "nt\"\\", kMeant = "\n\t\"\\";
  std::string result;
  for (size_t i = 1; i + 1 < quoted.size(); i++) {
    const size_t harmless = quoted[i] == '\\' ? kHarmless.find(quoted[i + 1]) : std::string_view::npos;
    result += harmless == std::string_view::npos ? quoted[i] : kMeant[harmless];
    if (harmless != std::string_view::npos) i++;
  }
  return result;
}

std::string describe(const Problem& problem) {
  const std::string line = problem.line > 0 ? fmt::format(":{}", problem.line) : "";
  return printable(
      fmt::format("{}{}: error: {}\n", problem.file.empty() ? "weft" : problem.file, line, problem.message));
}

std::string describe(const Test& test, bool explain) {
  const std::vector<std::string> failures = test.failures();
  std::string text = fmt::format("{}: {}\n", test.name, failures.empty() ? "passed" : "FAILED");
  if (!test.description.empty()) text += fmt::format("  {}\n", test.description);
  for (const std::string& reference : test.references) text += fmt::format("  See {}\n", reference);
  if (!test.outcomes.empty()) text += table_of(test);
  text += runs_of(test) + executions_of(test, explain);
  for (const Fault& fault : test.faults) {
    text += fmt::format("  In {} mode, {}\n{}", fault.mode, fault.summary, indented(fault.details));
  }
  for (const std::string& outcome : test.missed_by_model()) {
    text += fmt::format(
        "  WEFT BUG: \"{}\" was seen on this hardware, but the complete search did not reach it.\n"
        "    Please report this, unless the test depends on chance, the clock or what earlier runs left behind.\n",
        outcome);
  }
  return printable(text);
}

std::string summarize(const Report& report) {
  const size_t failed = report.failed_tests();
  std::string text = fmt::format("{}: {} passed, {} failed\n", counted(report.tests.size(), "test"),
                                 report.tests.size() - failed, failed);
  for (const Test& test : report.tests) {
    const std::vector<std::string> failures = test.failures();
    if (!failures.empty()) {
      const std::string more = failures.size() > 1 ? fmt::format(" (and {} more)", failures.size() - 1) : "";
      text += fmt::format("  FAILED {}: {}{}\n", test.name, failures[0], more);
    }
    if (test.model && !test.model->complete) text += fmt::format("  INCOMPLETE {}: {}\n", test.name, test.model->limit);
    if (!test.missed_by_model().empty()) {
      text += fmt::format("  WEFT BUG {}: the model missed an outcome that the hardware showed\n", test.name);
    }
  }
  return printable(text);
}

}  // namespace weft::command::litmus
