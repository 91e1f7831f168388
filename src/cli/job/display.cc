#include "cli/job/display.h"

#include <algorithm>

#include "base/text.h"

namespace howdah::cli {
namespace {

std::string for_people(const Step& step, std::string_view line, bool is_text) {
  Message result;
  const bool is_row = !is_text && attempt([&] { result.parse(line); }) &&
                      (result.header("path") || result.header("target")) &&
                      !result.header("content");
  return is_row ? step.command.table_row(result) : terminal_safe(line);
}

}  // namespace

void Display::print(const Step& step, std::string_view lines, bool is_text) {
  if (is_text ? !call_->out_is_terminal() : call_->format() != "table") return write(lines);
  if (lines.ends_with('\n')) lines.remove_suffix(1);
  std::string text;
  for (const std::string_view line : split(lines, '\n')) {
    text.append(for_people(step, line, is_text)).append("\n");
  }
  write(text);
}

void Display::preview(const Step& step, std::string_view line, bool is_text) {
  if (call_->format() == "table") {
    return write(fmt::format("{}: {}\n", step.name, for_people(step, line, is_text)));
  }
  std::string text;
  JsonWriter json(text);
  json.begin_object().field("step", step.name);
  is_text ? json.field("text", line) : json.key("result").raw(line);
  json.end_object().end_line();
  write(text);
}

void Display::write(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  call_->out().write(text);
  call_->out().flush();
}

std::string closing_table(std::span<const StepTotals> steps) {
  constexpr std::string_view layout = "{:<{}}  {:<9}  {:<9}  {:>10}  {:>7}  {:>9}  {:>10}  {:>8}\n";
  std::size_t width = 4;
  for (const StepTotals& totals : steps) width = std::max(width, totals.step->name.size());
  std::string text = fmt::format(layout, "step", width, "operation", "state", "count", "failed",
                                 "not-found", "bytes", "seconds");
  for (const StepTotals& each : steps) {
    text += fmt::format(layout, each.step->name, width, each.step->operation, each.state,
                        each.count, each.failed, each.not_found, human_size(each.bytes),
                        fmt::format("{:.2f}", std::chrono::duration<double>(each.time).count()));
  }
  return text;
}

}  // namespace howdah::cli
