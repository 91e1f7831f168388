#include "cli/job/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <ranges>

#include "base/text.h"
#include "base/workload.h"
#include "cli/job/step_run.h"
#include "connection/connections.h"

namespace howdah::cli {
namespace {

using State = StepRun::State;

constexpr std::size_t preview_size = 50;
constexpr Duration progress_interval{100};

class Runner {
 public:
  Runner(const Job& job, const Message& headers, bool validates, Invocation& call)
      : job_(&job), headers_(&headers), validates_(validates), call_(&call), display_(call) {
    if (validates) call.client().connections().make_read_only();
    // A preview does not wait for someone to type.
    if (validates && ::isatty(STDIN_FILENO) == 1) {
      no_input_ = Descriptor(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    }
    for (const Step& step : job.steps) prepare(runs_.emplace_back(), step);
  }

  void run() {
    const std::stop_callback on_cancel(current_stop_token(), [this] { stop_all(); });
    for (StepRun& run : runs_) {
      if (run.state != State::running) continue;
      const Result<void> started =
          attempt([&] { run.thread = std::jthread([this, &run] { run_step(run); }); });
      if (!started) end_step(run, started);
    }
    wait_for_steps();
    const Result<void> printed = attempt([this] { print_backlogs(runs_, display_); });
    if (!printed)
      call_->console().note("not all results were printed: " + printed.error().message());
    for (StepRun& run : runs_) {
      if (const auto saved = attempt([&] { save_states(run); }); !saved) stop(run, saved.error());
    }
    call_->console().tell(closing_table(runs_ | std::views::transform(&StepRun::closing_totals) |
                                        std::ranges::to<std::vector>()));
    if (error_) throw Error(*error_);
    if (stopped_) throw_cancelled();
  }

 private:
  void prepare(StepRun& run, const Step& step) const {
    run.step = &step;
    if (step.execution == Execution::disabled) return;
    const auto is_previewed = [](const Step& each) {
      return each.execution == Execution::validate_and_execute;
    };
    const bool is_needed = !validates_ || is_previewed(step) ||
                           std::ranges::any_of(step.downstream, [&](std::size_t index) {
                             return is_previewed(job_->steps[index]);
                           });
    run.state = is_needed ? State::running : State::checked;
    if (validates_ && is_previewed(step)) run.to_preview = preview_size;
    run.gives_records = changes_things(step);
    for (const Source& source : step.sources) {
      const auto giver =
          std::ranges::find(runs_, source.name, [](auto& each) { return each.step->name; });
      const bool has_records = source.route == Route::success && giver->gives_records;
      run.gives_records |= has_records && !step.gives_text;
      if (!validates_ && (has_records || source.route == Route::failure))
        run.backlog.emplace(step.intake == Intake::whole);
    }
    if (is_needed && !step.sources.empty()) {
      run.inlet.emplace(step.sources.size(), run.stop.get_token(),
                        run.backlog ? &*run.backlog : nullptr);
    }
  }

  void wait_for_steps() {
    std::unique_lock lock(mutex_);
    const auto is_running = [](const StepRun& run) { return run.state == State::running; };
    const auto all_ended = [&] { return std::ranges::none_of(runs_, is_running); };
    while (!ended_.wait_for(lock, progress_interval, all_ended)) add_up();
    lock.unlock();
    for (StepRun& run : runs_) run.thread = {};
    add_up();
  }

  /// The job's totals are those of its last steps.
  void add_up() {
    Report sum;
    for (const StepRun& run : runs_) {
      if (run.step->takers_of(Route::success).empty()) sum.add(run.report.count, run.report.bytes);
    }
    call_->report().count = sum.count.load();
    call_->report().bytes = sum.bytes.load();
  }

  // What follows runs on the steps' threads.

  void run_step(StepRun& run) {
    const CancelScope scope(run.stop.get_token());
    end_step(run, attempt([&] { invoke(run); }));
  }

  void invoke(StepRun& run) {
    const Step& step = *run.step;
    ResultSorter sorter(
        [&](Route route, std::string_view lines) { send_results(run, route, lines); });
    Output results([&](std::string_view lines) { sorter.add(lines); });
    Output text([&](std::string_view bytes) { send_text(run, bytes); });
    Output originals([&](std::string_view lines) { deliver(run, Route::original, lines); });
    Placement placement = placement_of(run);
    placement.results = &results;
    placement.text = &text;
    if (!step.takers_of(Route::original).empty()) placement.hooks.originals = &originals;

    std::optional<SearchForWork> more_may_come;
    if (!step.sources.empty() || step.intake != Intake::nothing) more_may_come.emplace();
    Invocation call(step.command, validates_ ? rehearsal_values(step) : step.values,
                    call_->console(), run.report, &placement);
    const auto rehearse = validates_ ? step.command.step.rehearse : nullptr;
    const Result<void> ran = attempt([&] {
      MessageRouter& router = call.router();
      const Result<void> done =
          attempt([&] { (rehearse != nullptr ? rehearse : step.command.run)(call); });
      if (!done && !route_error(run, call, done.error())) throw Error(done.error());
      if (step.intake == Intake::messages || step.intake == Intake::lines) return;
      if (done) router.done(*headers_);
      router.finish();
    });
    const Result<void> finished = attempt([&] { call.finish(); });
    unwrap(ran);
    unwrap(finished);
  }

  Placement placement_of(StepRun& run) {
    const Step& step = *run.step;
    const int standard_input = no_input_.is_open() ? no_input_.get() : STDIN_FILENO;
    const auto use = validates_ ? GivenFiles::Use::look : GivenFiles::Use::update;
    std::string headers;
    JsonWriter json(headers);
    if (step.sources.empty()) headers_->write_headers(json, {});
    return {.client = call_->client(),
            .input = run.inlet ? run.inlet->fd() : standard_input,
            .reads_messages = step.intake == Intake::messages,
            .headers = *headers_,
            .hooks = {.hide_secrets = [this](const Error& error) { return without_secrets(error); },
                      .on_failure = std::bind_front(&Runner::on_failure, this, std::ref(run)),
                      .on_handled = std::bind_front(&StepRun::note_handled, &run),
                      .headers = std::move(headers),
                      .missing_is_failure = step.gives_text},
            .open_state = [&run, use](const std::string& path, const std::shared_ptr<Store>& store)
                -> GivenFiles& { return run.open_state(path, store, use); },
            .note = [this, &step](std::string_view text) { note(step, text); }};
  }

  void send_results(StepRun& run, Route route, std::string_view lines) {
    const Step& step = *run.step;
    if (route == Route::not_found) ++run.totals.not_found;
    preview(run, lines, false);
    const bool is_taken = !step.takers_of(route).empty() && !step.gives_text;
    if (is_taken) {
      if (route == Route::success)
        return deliver(run, route, lines, run.gives_records ? lines : "");
      return deliver(run, route, for_another_try(lines), route == Route::failure ? lines : "");
    }
    if (route == Route::failure && run.totals.failed == 0 && !run.is_spent) {
      run.note_failure(Message(trim(lines)));
      fail_job(run, Error(ErrorCode::bad_input, "it was given a message that had failed before"));
    }
    if (!validates_) display_.print(step, lines, false);
  }

  void send_text(StepRun& run, std::string_view text) {
    preview(run, text, true);
    if (!run.step->takers_of(Route::success).empty()) {
      deliver(run, Route::success, text);
    } else if (!validates_) {
      display_.print(*run.step, text, true);
    }
  }

  void deliver(const StepRun& run, Route route, std::string_view text,
               std::string_view record = {}) {
    for (const std::size_t taker : run.step->takers_of(route)) {
      if (std::optional<Inlet>& inlet = runs_[taker].inlet) inlet->deliver(text, record);
    }
  }

  void preview(StepRun& run, std::string_view lines, bool is_text) {
    if (run.to_preview == 0) return;
    if (lines.ends_with('\n')) lines.remove_suffix(1);
    for (const std::string_view line : split(lines, '\n')) {
      display_.preview(*run.step, line, is_text);
      if (--run.to_preview == 0) return stop_the_spent();
    }
  }

  /// Stops each step that no preview needs any longer.
  void stop_the_spent() {
    const auto is_hungry = [&](const StepRun& run) {
      return run.to_preview > 0 && run.state == State::running;
    };
    for (StepRun& run : runs_) {
      if (is_hungry(run) || std::ranges::any_of(run.step->downstream, [&](std::size_t index) {
            return is_hungry(runs_[index]);
          })) {
        continue;
      }
      run.is_spent = true;
      run.stop.request_stop();
    }
  }

  void on_failure(StepRun& run, const Message& message, const Error& error) {
    if (run.is_spent) return;
    run.note_failure(message);
    const Step& step = *run.step;
    if (!step.takers_of(Route::failure).empty()) return;
    const Error numbered =
        message.line() == 0 ? error : error.about(fmt::format("message {}", message.line()));
    const char* const usual = step.values.contains("errors") ? "continue" : "stop";
    if (last_value(step.values, "on-error").value_or(usual) == "stop") {
      stop(run, numbered);
    } else if (run.totals.failed == 1) {
      fail_job(run, numbered);
    }
  }

  void end_step(StepRun& run, const Result<void>& ran) {
    run.totals.time = Clock::now() - run.report.started;
    const bool was_cancelled = failed_with(ran, ErrorCode::cancelled);
    const bool was_singled_out = was_cancelled && run.stop.stop_requested() && !stopped_;
    if (!ran && !was_singled_out) stop(run, ran.error());
    // What a cancelled step left behind, such as part of an append.
    if (was_singled_out && ran.error().message() != "cancelled" && !run.is_spent) {
      note(*run.step, ran.error().message());
    }
    run.stop.request_stop();
    const bool is_whole = ran.has_value() || run.is_spent;
    if (!stopped_) end_routes(run, is_whole);
    {
      const std::scoped_lock lock(mutex_);
      run.state = is_whole ? State::done : State::stopped;
      if (culprit_ == &run || (!ran && !was_cancelled)) run.state = State::failed;
    }
    if (validates_) stop_the_spent();
    ended_.notify_all();
  }

  void end_routes(const StepRun& run, bool is_whole) {
    const bool had_gaps = run.has_gaps || !is_whole;
    for (const Route route : {Route::success, Route::failure, Route::not_found, Route::original}) {
      for (const std::size_t index : run.step->takers_of(route)) {
        StepRun& taker = runs_[index];
        if (had_gaps || (run.totals.failed > 0 && route != Route::failure)) taker.has_gaps = true;
        if (taker.state != State::running || !taker.inlet->source_done()) continue;
        if (taker.has_gaps && taker.step->intake == Intake::whole && !validates_) {
          fail_job(taker, Error(ErrorCode::bad_input,
                                "not committed, since a step before it had a failure"));
          taker.stop.request_stop();
        } else {
          taker.inlet->close();
        }
      }
    }
  }

  /// What was given counts only if all downstream have done their work, and without what failed.
  void save_states(StepRun& run) {
    if (run.states.empty() || validates_ || run.state != State::done) return;
    std::set<std::string> failed = run.failed_paths;
    for (const std::size_t index : run.step->downstream) {
      const StepRun& later = runs_[index];
      if (later.state == State::disabled) {
        note(*run.step,
             fmt::format("its state is not saved, since {} is disabled", later.step->name));
      }
      if (later.state != State::done) return;
      failed.insert(later.failed_paths.begin(), later.failed_paths.end());
    }
    for (GivenFiles& given : std::views::values(run.states)) {
      if (given.take_back(failed)) given.save();
    }
  }

  [[nodiscard]] Error without_secrets(const Error& error) const {
    return call_->secrets().hide(job_->secrets.hide(error));
  }

  [[nodiscard]] Error placed(const StepRun& run, const Error& error) const {
    return without_secrets(error).about(job_->place_of(*run.step, run.step->line));
  }

  void note(const Step& step, std::string_view text) {
    call_->console().note(fmt::format("step {}: {}", step.name, job_->secrets.hide(text)));
  }

  /// The job goes on, and its exit status is 1.
  void fail_job(const StepRun& run, const Error& error) {
    call_->console().note(placed(run, error).message());
    const std::scoped_lock lock(mutex_);
    if (!call_->report().error) call_->report().error = placed(run, error);
  }

  void stop(const StepRun& run, const Error& error) {
    std::unique_lock lock(mutex_);
    const bool is_first = !error_ && error.code() != ErrorCode::cancelled;
    if (is_first) {
      error_ = placed(run, error);
      culprit_ = &run;
    }
    const bool is_news = !is_first && error.message() != "cancelled" &&
                         (culprit_ != &run || error.code() == ErrorCode::cancelled);
    lock.unlock();
    stop_all();
    if (is_news) note(*run.step, error.message());
  }

  void stop_all() {
    stopped_ = true;
    for (StepRun& run : runs_) run.stop.request_stop();
  }

  const Job* job_;
  const Message* headers_;
  bool validates_;
  Invocation* call_;
  Display display_;
  Descriptor no_input_;
  /// Once this is set, no step's input ends.
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::optional<Error> error_;
  const StepRun* culprit_ = nullptr;
  std::deque<StepRun> runs_;
};

}  // namespace

void run_job(const Job& job, const Message& headers, bool validates, Invocation& call) {
  Runner(job, headers, validates, call).run();
}

}  // namespace howdah::cli
