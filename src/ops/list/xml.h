// A listing as the document of DataSpider's Get File/Directory List.
#pragma once

#include <string>
#include <string_view>

#include "howdah/entry.h"

namespace howdah {

inline constexpr std::string_view xml_listing_start =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<hdfs>\n";
inline constexpr std::string_view xml_listing_end = "</hdfs>\n";

/// Appends an entry's element. `date_format` is for strftime, or empty for DataSpider's default.
/// Throws `bad_input`, and appends nothing, if XML cannot hold one of the texts.
void append_xml_entry(std::string& out, const Entry& entry, std::string_view url,
                      const std::string& date_format);

}  // namespace howdah
