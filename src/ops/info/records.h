#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/message.h"
#include "base/output.h"
#include "howdah/info.h"

namespace howdah {

/// Puts the objects that a grouping makes on lines of output. An object is a line of its own among
/// the message's headers, or text inside a string: a batch's `body`, or NiFi's `hdfs.full.tree`.
/// Either way it streams.
class Records {
 public:
  Records(const InfoOptions& options, InfoFormat format, Output& out, const Message& message);

  /// Opens the object for `item`.
  void open(const InfoItem& item);
  /// Adds any piece of the JSON between the object's braces.
  void write(std::string_view json);
  void close();
  /// Ends a batch that is not full.
  void finish();

 private:
  enum class Place : std::uint8_t { line, body, attribute, nowhere };

  static Place place_for(const InfoOptions& options, InfoFormat format);
  void open_in_batch();

  InfoFormat format_;
  Place place_;
  std::uint64_t batch_size_;
  std::uint64_t in_batch_ = 0;
  Output* out_;
  const Message* message_;
};

}  // namespace howdah
