#include "ops/doctor/examination.h"

#include "base/time.h"

namespace howdah {

TimeLimit::TimeLimit(Duration timeout)
    : follow_caller_(current_stop_token(), [this] { stop_.request_stop(); }),
      timer_([this, timeout](const std::stop_token& done) {
        const CancelScope scope(done);
        if (attempt([&] { sleep_for(timeout); })) stop_.request_stop();
      }),
      scope_(stop_.get_token()) {}

void Examination::add(const Finding& finding) {
  healthy_ = healthy_ && finding.verdict != Verdict::failed;
  (*on_finding_)(finding);
}

void Examination::add_error(std::string check, std::string subject, const Error& error,
                            Verdict verdict) {
  throw_if_cancelled();
  std::string mend(mend_for(check, error));
  add({.check = std::move(check),
       .subject = std::move(subject),
       .verdict = verdict,
       .message = error.message(),
       .mend = std::move(mend),
       .error = error});
}

void Examination::skip(std::string check, std::string subject, std::string why) {
  add({.check = std::move(check),
       .subject = std::move(subject),
       .verdict = Verdict::skipped,
       .message = std::move(why),
       .mend = "mend what failed above, then run this again"});
}

Error Examination::no_answer() const {
  return make_error(ErrorCode::timeout, "no answer within {}", format_duration(timeout_));
}

}  // namespace howdah
