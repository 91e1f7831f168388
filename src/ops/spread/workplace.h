// A hidden directory where attempts keep their files until the driver adopts them. Its marker tells
// tasks that the job is still on, and that they see the same file system as the driver.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "ops/spread/sheet.h"
#include "ops/table/staged_load.h"

namespace howdah::spread {

/// The driver's side. Dropping it closes it, and removes all that was not adopted.
class Workplace {
 public:
  /// Makes it in `holder`, and tells `job` where.
  Workplace(const Location& holder, SheetWriter& job);
  ~Workplace();
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;

  /// Moves the parts that the reports name into `load`, in order.
  void adopt(const std::vector<Sheet>& reports, table::StagedLoad& load) const;

 private:
  Location directory_;
};

/// Throws `changed` unless the workplace of `job` is open.
void check_open(Store& store, const Sheet& job);

/// One attempt's files, under a name that no other attempt has. It makes none once the workplace is
/// closed, and takes away what it made while that was being closed.
class Attempt final : public table::PartSpace {
 public:
  /// Both must outlive it.
  Attempt(Store& store, const Sheet& job);
  /// Removes the files, unless they were offered.
  ~Attempt() override;
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  std::unique_ptr<Writer> add_part(std::string_view extension, const std::string& below) override;
  [[nodiscard]] std::string scratch_path() const override;

  /// Once all parts are committed: names them in the report.
  void offer(SheetWriter& report);

 private:
  struct Part {
    std::string extension;
    std::string below;
  };

  [[nodiscard]] std::string path_of(std::string_view name) const;

  Store& store_;
  const Sheet& job_;
  std::string name_;
  std::mutex mutex_;
  std::vector<Part> parts_;
  bool is_offered_ = false;
};

}  // namespace howdah::spread
