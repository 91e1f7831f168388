#include "rows/bytes/custom.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "rows/bytes/filter_program.h"

namespace howdah::rows {
namespace {

constexpr std::size_t step_size = std::size_t{128} << 10;

std::vector<std::string> split_words(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char next = command[i];
    if (quote == 0 && std::string_view(" \t\r\n").contains(next)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote != 0 && next == quote) {
      quote = 0;
    } else if (quote == 0 && (next == '\'' || next == '"')) {
      quote = next;
    } else if (quote == 0 && next == '\\' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else {
      words.back() += next;
    }
  }
  if (quote != 0) fail(ErrorCode::usage, "--codec-command has a quote that is not closed");
  return words;
}

class ProgramCompressor final : public Compressor {
 public:
  ProgramCompressor(const std::vector<std::string>& words, ByteSink out)
      : program_(words, "--codec-command"), out_(std::move(out)) {}

  void write(std::string_view bytes, std::string_view /*frame*/) override {
    owes_output_ = owes_output_ || !bytes.empty();
    while (!bytes.empty()) exchange(bytes);
  }
  void finish() override {
    program_.end_input();
    for (std::string_view nothing; !program_.has_ended();) exchange(nothing);
    if (owes_output_ && !has_output_) program_.refuse("wrote nothing");
  }

 private:
  void exchange(std::string_view& bytes) {
    const std::size_t got = program_.exchange(bytes, {made_.room(step_size), step_size});
    if (got == 0) return;
    has_output_ = true;
    out_({made_.data(), got});
  }

  FilterProgram program_;
  ByteSink out_;
  Buffer made_;
  bool owes_output_ = false;
  bool has_output_ = false;
};

class ProgramSource final : public Source {
 public:
  ProgramSource(const std::vector<std::string>& words, std::unique_ptr<Source> file,
                const std::string& name)
      : program_(words, name), file_(std::move(file)) {}

  std::size_t read(std::span<char> buffer) override {
    while (!program_.has_ended()) {
      std::string_view unsent = file_.peek(step_size);
      const std::size_t size = unsent.size();
      if (size == 0) program_.end_input();
      const std::size_t got = program_.exchange(unsent, buffer);
      file_.skip(size - unsent.size());
      if (got > 0) return got;
    }
    return 0;
  }

 private:
  FilterProgram program_;
  Lookahead file_;
};

}  // namespace

std::shared_ptr<const Codec> make_custom_codec(std::string_view command,
                                               std::string_view extension) {
  const std::vector<std::string> words = split_words(command);
  if (extension.starts_with('.')) extension.remove_prefix(1);
  if (words.empty() || extension.empty()) {
    fail(ErrorCode::usage, "--compress custom needs both --codec-command and --codec-extension");
  }
  const auto is_plain = [](char each) {
    return (each >= '0' && each <= '9') || (each >= 'a' && each <= 'z') ||
           (each >= 'A' && each <= 'Z') || std::string_view("._-").contains(each);
  };
  if (!std::ranges::all_of(extension, is_plain)) {
    fail(ErrorCode::usage, "--codec-extension may hold only letters, digits, '.', '_' and '-'");
  }
  return std::make_shared<Codec>(
      Codec{.name = "custom",
            .extension = fmt::format(".{}", extension),
            .start =
                [words](ByteSink out) {
                  return std::make_unique<ProgramCompressor>(words, std::move(out));
                },
            .decompress =
                [words](std::unique_ptr<Source> file, const std::string& name) {
                  return std::make_unique<ProgramSource>(words, std::move(file), name);
                }});
}

}  // namespace howdah::rows
