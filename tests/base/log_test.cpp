#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "base/log_output.h"
#include "base/text.h"

namespace weft {
namespace {

class Log : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(std::string_view name) const { return folder_ + "/" + std::string(name); }
  std::string contents(std::string_view name) const { return read_text_file(path(name)).value_or("(absent)"); }

  LogOutputConfig bare_file(std::string_view name) const {
    LogOutputConfig config("file=" + path(name), LogLevel::kInfo);
    config.decorators = 0;
    return config;
  }

  static void write_run(const LogOutputConfig& config, std::string_view text) {
    LogFile file;
    ASSERT_EQ(file.open(config), "");
    file.write(text);
  }

  // Logs lines to a pipe that is not read until all are delivered, and returns what comes out of it.
  std::string log_to_stuck_pipe(std::optional<LogOverflow> async, size_t lines) const {
    EXPECT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
    // Lets the output open the pipe without waiting for a reader.
    const int keeper = open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
    std::string error, received;
    std::unique_ptr<LogOutput> output = LogOutput::open(bare_file("pipe"), async, error);
    EXPECT_EQ(error, "");
    for (size_t line = 0; line < lines; line++) {
      output->queue(LogLevel::kInfo, LogTopic::kGc, std::string(kLineSize - 1, 'x'));
      output->deliver();
    }
    fcntl(keeper, F_SETFL, 0);
    std::thread reader([&] {
      char buffer[4096];
      for (ssize_t size = 0; (size = read(keeper, buffer, sizeof buffer)) > 0;) received.append(buffer, size);
    });
    output.reset();
    reader.join();
    close(keeper);
    return received;
  }

  static constexpr size_t kLineSize = 1024;

 private:
  std::string folder_ = testing::TempDir() + "weft-log-XXXXXX";
};

TEST_F(Log, DecorationsArePaddedToTheWidestSoFar) {
  LogDecorations decorations(bit_of(LogDecorator::kTags) | bit_of(LogDecorator::kLevel));
  std::string text;
  decorations.append_line(text, LogLevel::kInfo, LogTopic::kGc, "a");
  decorations.append_line(text, LogLevel::kWarning, LogTopic::kGcHeap, "b");
  decorations.append_line(text, LogLevel::kInfo, LogTopic::kGc, "c");
  EXPECT_EQ(text, "[info][gc] a\n[warning][gc,heap] b\n[info   ][gc     ] c\n");
}

TEST_F(Log, FileNamesAreExpanded) {
  EXPECT_EQ(expand_log_file_name("a%p-%x%"), "a" + std::to_string(getpid()) + "-%x%");
  EXPECT_EQ(expand_log_file_name("%t").size(), std::string_view("2000-01-01_00-00-00").size());
}

TEST_F(Log, AFileEndsWithTheLineThatFillsItAndArchivesFormARing) {
  LogOutputConfig config = bare_file("gc.log");
  config.file_count = 2;
  config.file_size = 4;
  write_run(config, "a\nb\nc\nlong\nd\ne\nf\n");
  EXPECT_EQ(contents("gc.log.0"), "d\ne\n");
  EXPECT_EQ(contents("gc.log.1"), "c\nlong\n");
  EXPECT_EQ(contents("gc.log.2"), "(absent)");
  EXPECT_EQ(contents("gc.log"), "f\n");
}

TEST_F(Log, AnExistingFileTakesAFreeArchiveOrElseTheOldest) {
  LogOutputConfig config = bare_file("gc.log");
  config.file_count = 2;
  for (std::string_view text : {"first\n", "second\n", "third\n"}) write_run(config, text);
  EXPECT_EQ(contents("gc.log.1"), "second\n");
  const timespec long_ago[2] = {{1, 0}, {1, 0}};
  ASSERT_EQ(utimensat(AT_FDCWD, path("gc.log.1").c_str(), long_ago, 0), 0);
  write_run(config, "fourth\n");
  EXPECT_EQ(contents("gc.log.0") + contents("gc.log.1") + contents("gc.log"), "first\nthird\nfourth\n");
}

TEST_F(Log, ArchiveNumbersHaveOneWidth) {
  LogOutputConfig config = bare_file("gc.log");
  config.file_count = 11;
  write_run(config, "first\n");
  write_run(config, "second\n");
  EXPECT_EQ(contents("gc.log.00"), "first\n");
}

TEST_F(Log, WithoutArchivesAFileIsOverwrittenAndGrows) {
  LogOutputConfig config = bare_file("gc.log");
  config.file_count = 0;
  config.file_size = 1;
  write_run(config, "first\n");
  write_run(config, "a\nb\n");
  EXPECT_EQ(contents("gc.log"), "a\nb\n");
  EXPECT_EQ(contents("gc.log.0"), "(absent)");
}

TEST_F(Log, ADeletedFileComesBackAtTheNextRotation) {
  LogOutputConfig config = bare_file("gc.log");
  config.file_size = 4;
  LogFile file;
  ASSERT_EQ(file.open(config), "");
  ASSERT_EQ(unlink(path("gc.log").c_str()), 0);
  file.write("lost\na\n");
  EXPECT_EQ(contents("gc.log"), "a\n");
}

TEST_F(Log, AStuckFileDelaysNobodyAndLosesNothing) {
  constexpr size_t kLines = LogOutput::kQueueLimit / kLineSize - 1;
  EXPECT_EQ(log_to_stuck_pipe(std::nullopt, kLines).size(), kLines * kLineSize);
}

TEST_F(Log, DroppedLinesAreCounted) {
  constexpr size_t kLines = 3 * LogOutput::kQueueLimit / kLineSize;
  const std::string received = log_to_stuck_pipe(LogOverflow::kDrop, kLines);
  size_t kept = 0, dropped = 0;
  for (std::string_view line : split_text(received, '\n')) {
    if (line.starts_with('x')) kept++;
    if (line.ends_with(" messages dropped due to async logging")) dropped += std::stoul(std::string(line));
  }
  EXPECT_GT(dropped, 0U);
  EXPECT_EQ(kept + dropped, kLines);
}

TEST_F(Log, HeldLinesWaitForTheRelease) {
  LogConfig config;
  config.outputs.front().levels[static_cast<size_t>(LogTopic::kGc)] = LogLevel::kInfo;
  config.outputs.front().decorators = 0;
  ASSERT_FALSE(start_log(config));
  EXPECT_FALSE(is_logged(LogTopic::kGcHeap));
  testing::internal::CaptureStdout();
  hold_log();
  log_info(LogTopic::kGc, "held");
  log_info(LogTopic::kGcHeap, "not selected");
  write_fully(STDOUT_FILENO, "in the pause\n");
  release_log();
  log_info(LogTopic::kGc, "at once");
  write_fully(STDOUT_FILENO, "afterwards\n");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "in the pause\nheld\nat once\nafterwards\n");
  ASSERT_FALSE(start_log({}));
  EXPECT_EQ(logged_topics, 0U);
}

}  // namespace
}  // namespace weft
