#pragma once

#include <functional>
#include <optional>
#include <type_traits>

#include "calls.h"

namespace howdah::python {

/// `blocking`, for calls that change nothing and mostly end within a millisecond, where handing
/// them to another thread and back would be a good part of their time.
///
/// While such calls have been quick, the main thread makes the next one itself. One that then takes
/// long is cancelled and made again by `blocking`, so that signal handlers still get to run.
class ShortCalls {
 public:
  /// With the GIL. `work` may be run twice.
  template <class Work>
  auto operator()(const Work& work) {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      run(work);
    } else {
      std::optional<std::invoke_result_t<Work>> result;
      run([&] { result.emplace(work()); });
      return *std::move(result);  // NOLINT(bugprone-unchecked-optional-access): or it has thrown.
    }
  }

 private:
  void run(const std::function<void()>& work);

  bool was_quick_ = false;
};

}  // namespace howdah::python
