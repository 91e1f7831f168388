#include "ops/write/session.h"

#include <utility>

#include "base/text.h"

namespace howdah::writing {
namespace {

constexpr std::size_t max_remembered_bytes = std::size_t{40} << 20U;

WriteMode mode_of(const Message& message, const WriteOptions& options) {
  if (options.mode) return *options.mode;
  const std::optional<std::string_view> header = message.header("storage.writeMode");
  if (!header) return WriteMode::append;
  const std::string name = to_lower(*header);
  if (name == "append") return WriteMode::append;
  if (name == "create") return WriteMode::create;
  if (name == "overwrite") return WriteMode::overwrite;
  fail(ErrorCode::bad_input,
       "the header storage.writeMode is '{}'; it must be append, create or overwrite", *header);
}

}  // namespace

WriteResult Outcome::result() const {
  return {.status = status,
          .target = target != nullptr ? target->url : "",
          .path = target != nullptr ? target->text : "",
          .bytes = bytes,
          .error = error != nullptr ? std::optional(*error) : std::nullopt};
}

void check_options(const WriteOptions& options, bool has_messages) {
  const bool may_create = options.mode ? options.mode == WriteMode::create : has_messages;
  if (options.if_exists && !may_create) {
    fail(ErrorCode::usage, "--if-exists concerns --mode create, which is not the mode");
  }
}

Session::Session(Resolver resolve, const WriteOptions& options, const SessionOptions& session,
                 Reporter report)
    : resolve_(std::move(resolve)),
      report_(std::move(report)),
      targets_(resolve_, options.path),
      counts_(targets_.counts()),
      source_text_(options.body_from),
      runner_(session.stop_on_error, session.input_fd, session.on_bytes),
      queue_(runner_) {
  check_options(options, session.templated);
  if (session.templated && !options.body_from.empty()) {
    source_template_.emplace(options.body_from, TemplateKind::path);
  }
}

void Session::add(const Message& message, std::string_view body, const WriteOptions& options,
                  const Receipt& receipt) {
  try {
    submit(message, body, options, receipt);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    add_unwritten(error, receipt);
  }
}

void Session::add_unwritten(std::optional<Error> error, const Receipt& receipt) {
  if (error) runner_.note_failure(next_number_);
  Delivery delivery{.done = true, .skipped = true, .error = std::move(error)};
  remember(std::make_shared<Delivery>(std::move(delivery)), nullptr, 0, receipt);
}

void Session::submit(const Message& message, std::string_view body, const WriteOptions& options,
                     const Receipt& receipt) {
  const WriteMode mode = mode_of(message, options);
  std::optional<Location> source = source_of(message);
  const bool needs_free_name = counts_ && mode != WriteMode::overwrite;
  TargetPtr target = targets_.next(message, needs_free_name);
  if (source) body = {};

  std::shared_ptr<Delivery> delivery;
  if (mode == WriteMode::append && !source && !needs_free_name) {
    delivery = queue_.append(target, next_number_, body, options.separator);
  } else {
    delivery = std::make_shared<Delivery>(Delivery{.first = next_number_});
    // Creating claims a free name, so two runs that count at once never share a file.
    Step step{.mode = needs_free_name ? WriteMode::create : mode,
              .bytes = std::string(body).append(options.separator),
              .source = std::move(source),
              .skip_existing = mode == WriteMode::create && options.if_exists == IfExists::skip,
              .appendable = mode == WriteMode::append,
              .delivery = delivery};
    if (needs_free_name) {
      step.another_name = [this, headers = message.without_body()] {
        return targets_.another(headers);
      };
    }
    queue_.add(target, std::move(step));
  }
  remember(std::move(delivery), std::move(target), body.size() + options.separator.size(), receipt);
}

std::optional<Location> Session::source_of(const Message& message) {
  if (source_template_) source_template_->expand(source_text_, message);
  if (!source_template_ && source_text_.empty()) return std::nullopt;
  return resolve_(source_text_, Intent::read);
}

void Session::remember(std::shared_ptr<Delivery> delivery, TargetPtr target, std::size_t bytes,
                       const Receipt& receipt) {
  ++next_number_;
  receipts_.append(receipt.headers).append(receipt.original);
  slots_.push_back({.delivery = std::move(delivery),
                    .target = std::move(target),
                    .line = receipt.line,
                    .bytes = bytes,
                    .headers_size = static_cast<std::uint32_t>(receipt.headers.size()),
                    .original_size = static_cast<std::uint32_t>(receipt.original.size())});
}

std::size_t Session::remembered_bytes() const {
  return receipts_.size() - receipts_start_ + (slots_.size() * sizeof(Slot));
}

bool Session::full() const { return queue_.full() || remembered_bytes() >= max_remembered_bytes; }

Deadline Session::advance() {
  if (remembered_bytes() >= max_remembered_bytes / 2) queue_.hurry();
  const Deadline next = queue_.advance();
  report_done();
  return next;
}

void Session::report_done() {
  while (!slots_.empty() && slots_.front().delivery->done) {
    const Slot slot = std::move(slots_.front());
    slots_.pop_front();
    const std::string_view text = std::string_view(receipts_).substr(receipts_start_);
    receipts_start_ += slot.headers_size + slot.original_size;

    const Delivery& delivery = *slot.delivery;
    Outcome outcome{.receipt = {.line = slot.line,
                                .headers = text.substr(0, slot.headers_size),
                                .original = text.substr(slot.headers_size, slot.original_size)},
                    .target = (delivery.renamed ? delivery.renamed : slot.target).get()};
    if (delivery.error) {
      if (delivery.error->code() == ErrorCode::cancelled) continue;
      outcome.status = WriteStatus::failed;
      outcome.error = &*delivery.error;
    } else if (delivery.skipped) {
      outcome.status = WriteStatus::skipped;
    } else {
      outcome.bytes = slot.bytes + delivery.copied;
    }
    report_(outcome);
  }
  if (receipts_start_ > receipts_.size() / 2) receipts_.erase(0, std::exchange(receipts_start_, 0));
}

void Session::wait_until(const std::function<bool()>& done) {
  while (true) {
    const Deadline next = advance();
    if (done()) return;
    queue_.hurry();
    before_wait();
    wait_ready(-1, 0, next, &waker());
  }
}

void Session::wait_for_room() {
  wait_until([this] { return !full(); });
}

void Session::flush() {
  wait_until([this] { return slots_.empty(); });
}

void Session::close() {
  try {
    throw_if_cancelled();
    queue_.close_all();
    wait_until([this] { return queue_.empty(); });
  } catch (...) {
    abandon();
    throw;
  }
  if (queue_.close_error()) throw Error(*queue_.close_error());
}

void Session::abandon() noexcept {
  // A report that throws, as when nobody reads the results, must not keep the files from closing.
  report_ = [report = std::move(report_), broken = false](const Outcome& outcome) mutable {
    if (broken) return;
    const Result<void> reported = attempt([&] { report(outcome); });
    broken = !reported && !failed_with(reported, ErrorCode::configuration);
  };
  before_wait = [] {};
  const auto drain = [this] { wait_until([this] { return queue_.empty(); }); };
  runner_.wind_down();
  std::ignore = attempt([&] {
    queue_.close_all();
    const CleanupScope cleanup;
    drain();
  });
  runner_.cancel_all();
  const CancelScope never_cancelled({});
  std::ignore = attempt(drain);
}

}  // namespace howdah::writing
