#include "cli/findings.h"

#include <array>

#include "base/text.h"

namespace howdah::cli {

void print_findings(Invocation& call, const DoctorOptions& options) {
  static constexpr std::array statuses{"ok", "warning", "failed", "skipped"};
  std::optional<Error> first_failure;
  doctor(call.client(), options, [&](const Finding& finding) {
    const Secrets& secrets = call.secrets();
    std::string line;
    JsonWriter(line)
        .begin_object()
        .field("status", statuses.at(std::to_underlying(finding.verdict)))
        .field("check", finding.check)
        .field_or_null("subject", secrets.hide(finding.subject))
        .field("message", secrets.hide(finding.message))
        .field_or_null("source", finding.source)
        .field_or_null("mend", finding.mend)
        .field("expires", finding.expires)
        .field("error",
               finding.error.transform([&](const Error& own) { return secrets.hide(own); }))
        .end_object()
        .end_line();
    call.results().write(line);
    call.results().flush();
    call.report().add(1, 0);
    if (finding.verdict == Verdict::failed && !first_failure) {
      // An error of usage or settings would give status 2, and the doctor was used rightly.
      first_failure = make_error(ErrorCode::unavailable, "the {} check failed: {}", finding.check,
                                 finding.message);
    }
  });
  if (first_failure) call.failed(*first_failure);
}

std::string finding_row(const Message& result) {
  const auto cell = [&](std::string_view key) {
    return terminal_safe(result.header(key).value_or(""));
  };
  std::string row = fmt::format("{:<8} {:<13} ", cell("status"), cell("check"));
  if (result.header("subject") && !cell("message").starts_with(cell("subject") + ":")) {
    row += cell("subject") + ": ";
  }
  row += cell("message");
  if (result.header("source")) row += fmt::format("  ({})", cell("source"));
  if (result.header("mend")) row += fmt::format("\n{:<8} {:>13} {}", "", "mend:", cell("mend"));
  return row;
}

}  // namespace howdah::cli
