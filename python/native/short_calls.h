#pragma once

#include <functional>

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
    return result_through(std::bind_front(&ShortCalls::run, this), work);
  }

 private:
  void run(const std::function<void()>& work);

  bool was_quick_ = false;
};

}  // namespace howdah::python
