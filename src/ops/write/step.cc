#include "ops/write/step.h"

#include <utility>

#include "base/workload.h"
#include "store/facet.h"

namespace howdah::writing {
namespace {

/// Appending would make a missing file with the usual mode, which may be wider than the source's.
void create_if_private(const SourceFile& source, const Location& file) {
  constexpr unsigned others_read = 0044;
  constexpr unsigned owner_writes = 0200;
  if ((source.permissions() & others_read) == others_read) return;
  const CreateOptions options{
      .permissions = static_cast<std::uint16_t>(source.permissions() | owner_writes),
      .appendable = true};
  const Result<void> made = attempt([&] { file.store->create(file.path, options)->commit(); });
  if (!failed_with(made, ErrorCode::already_exists) &&
      !failed_with(made, ErrorCode::permission_denied)) {
    unwrap(made);
  }
}

Error partly_appended(const Error& cause, const Target& target) {
  return {ErrorCode::outcome_unknown,
          fmt::format("{}; none, part or all of the body may have been appended to {}",
                      cause.message(), target.url),
          cause.remote_type(), cause.trace()};
}

}  // namespace

StepRunner::StepRunner(bool stop_on_error, int input_fd, OnBytes on_bytes)
    : stop_on_error_(stop_on_error), input_fd_(input_fd), copier_(std::move(on_bytes)) {}

void StepRunner::run(const Step& step, const Target& target, std::unique_ptr<Writer>& appender) {
  Delivery& delivery = *step.delivery;
  if (delivery.error) return;
  const CancelScope scope(giving_up_.get_token());
  const Result<void> done = attempt([&] {
    if (!delivery.begun) check_wanted(delivery);
    if (step.mode == WriteMode::append) {
      append(step, target, appender);
    } else {
      write_whole(step, target);
    }
  });
  if (done) return;
  if (delivery.begun) appender.reset();
  // Such a store takes all that came since the last sync, or none, or says that it cannot tell.
  const bool all_or_none =
      !step.source && capabilities_at(*target.location.store, target.location.path).creates_whole;
  delivery.error =
      delivery.begun && !all_or_none ? partly_appended(done.error(), target) : done.error();
  if (delivery.error->code() != ErrorCode::cancelled) note_failure(delivery.first);
}

Result<void> StepRunner::close(std::unique_ptr<Writer>& appender) const {
  if (!appender) return {};
  const CancelScope scope(giving_up_.get_token());
  return attempt([&] { std::exchange(appender, nullptr)->commit(); });
}

void StepRunner::note_failure(std::uint64_t message_number) {
  if (!stop_on_error_) return;
  std::uint64_t last = last_wanted_;
  while (message_number < last && !last_wanted_.compare_exchange_weak(last, message_number)) {
  }
}

void StepRunner::cancel_all() {
  wind_down();
  giving_up_.request_stop();
}

void StepRunner::check_wanted(const Delivery& delivery) const {
  if (delivery.first > last_wanted_) throw_cancelled();
}

void StepRunner::append(const Step& step, const Target& target, std::unique_ptr<Writer>& appender) {
  std::optional<SourceFile> source;
  if (step.source || !appender) {
    const CancelScope scope(winding_down_.get_token());
    throw_if_cancelled();
    if (step.source && source.emplace(*step.source).is_at(target.location)) {
      fail(ErrorCode::bad_input, "{}: cannot be appended to itself", target.url);
    }
    if (!appender) {
      refuse_if_input(target, input_fd_);
      if (source) create_if_private(*source, target.location);
      appender = target.location.store->append(target.location.path);
      check_wanted(*step.delivery);
    }
  }
  step.delivery->begun = true;
  if (source) {
    workload.bytes.expect(source->size());
    copier_.append(*source, *appender);
    step.delivery->copied = source->size();
  }
  if (!step.bytes.empty()) appender->write(step.bytes);
  if (step.end == StepEnd::sync) appender->sync();
  if (step.end == StepEnd::close) std::exchange(appender, nullptr)->commit();
}

void StepRunner::write_whole(const Step& step, const Target& target) {
  const CancelScope scope(winding_down_.get_token());
  throw_if_cancelled();
  Delivery& delivery = *step.delivery;
  const StagedOptions options{.replace = step.mode == WriteMode::overwrite,
                              .create = {.appendable = step.appendable}};
  const auto write_to = [&](const Location& file) {
    if (step.source) {
      const SourceFile source(*step.source);
      check_wanted(delivery);
      workload.bytes.expect(source.size());
      copier_.copy(source, file, options, step.bytes);
      delivery.copied = source.size();
    } else {
      const std::unique_ptr<Writer> writer = create_staged(*file.store, file.path, options);
      writer->write(step.bytes);
      check_wanted(delivery);
      writer->commit();
    }
  };

  Result<void> written = attempt([&] { write_to(target.location); });
  while (step.another_name && failed_with(written, ErrorCode::already_exists)) {
    delivery.renamed = step.another_name();
    written = attempt([&] { write_to(delivery.renamed->location); });
  }
  delivery.skipped = step.skip_existing && failed_with(written, ErrorCode::already_exists);
  if (!delivery.skipped) unwrap(std::move(written));
}

}  // namespace howdah::writing
