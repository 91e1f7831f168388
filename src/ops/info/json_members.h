// The members of an item's JSON object, in our own form and in NiFi's.
#pragma once

#include <span>
#include <string_view>

#include "base/json.h"
#include "howdah/info.h"

namespace howdah {

/// The members that stand before a directory's `content`. NiFi's hold the totals; ours do not.
void write_leading_members(JsonWriter& json, const InfoItem& item, InfoFormat format);

/// The members that stand after it.
void write_trailing_members(JsonWriter& json, const InfoItem& item, InfoFormat format);

/// NiFi's `hdfs.*` attributes, but for `hdfs.full.tree`.
void write_nifi_attributes(JsonWriter& json, const InfoItem& item);

/// Every key that a line in this format may have, and that no header may therefore keep.
std::span<const std::string_view> info_keys(InfoFormat format);

}  // namespace howdah
