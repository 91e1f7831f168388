#include "hadoop/conf/configuration.h"

#include <unistd.h>

#include "base/accounts.h"
#include "support/errors.h"
#include "support/scoped_variable.h"
#include "support/site_xml.h"
#include "support/temp_dir.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

class SiteFiles : public testing::Test {
 public:
  void add(std::string_view content) { conf.add_file(dir.write("site.xml", site_xml(content))); }

  TempDir dir;
  Configuration conf;
};

Configuration with(std::string_view value, std::string_view key = "k") {
  Configuration conf;
  conf.set(key, value, "-D");
  return conf;
}

TEST_F(SiteFiles, LaterValuesWinUnlessFinalOrEmpty) {
  const char* const locked = "<final>true</final>";
  add(property_xml("a", "1") + property_xml("b", "1", locked) + property_xml("c", "1") +
      property_xml("d", "", locked) + property_xml("e", "1"));
  add(property_xml("a", "2") + property_xml("b", "2") + property_xml("c", "") +
      property_xml("d", "2") + property_xml("e", " "));
  EXPECT_EQ(conf.get("a"), "2");
  EXPECT_EQ(conf.get("b"), "1");
  EXPECT_EQ(conf.get("c"), "1");
  EXPECT_EQ(conf.get("d"), std::nullopt);
  EXPECT_EQ(conf.get("e"), "");
  conf.set("b", "3", "-D");
  EXPECT_EQ(conf.get("b"), "3");
}

TEST_F(SiteFiles, ReadsXmlAsPeopleSaveIt) {
  conf.add_file(
      dir.write("site.xml",
                "\xef\xbb\xbf<?xml version='1.0'?>\r\n<?xml-stylesheet href='c.xsl'?>\r\n"
                "<!DOCTYPE configuration SYSTEM 'missing.dtd'>\r\n" +
                    site_xml(property_xml("\r\n a ", "\r\n x<!-- c -->&amp;<![CDATA[<y>]]>\r\n") +
                             "<property name='b' value='short'/><configuration>" +
                             property_xml("list", "one, two\r\n three,,") + "</configuration>")));
  EXPECT_EQ(conf.get("a"), "x&<y>");
  EXPECT_EQ(conf.get("b"), "short");
  EXPECT_THAT(conf.get_list("list"), testing::ElementsAre("one", "two", "three"));
}

TEST_F(SiteFiles, IncludesFilesOrTheirFallbacks) {
  dir.write("sub/a.xml", site_xml(property_xml("a", "1") + "<xi:include href='b.xml'/>"));
  dir.write("sub/b.xml", property_xml("b", "2"));
  dir.write("c c.xml", site_xml(property_xml("c", "3")));
  add("<xi:include href='sub/a.xml'><xi:fallback>" + property_xml("a", "unused") +
      "</xi:fallback></xi:include><xi:include href='" + dir.url("c%20c.xml") +
      "'/><xi:include href='gone.xml'><xi:fallback>" + property_xml("d", "4") +
      "</xi:fallback></xi:include>" + property_xml("all", "${a}${b}${c}${d}"));
  EXPECT_EQ(conf.get("all"), "1234");
}

TEST_F(SiteFiles, RefusesWhatItCannotRead) {
  EXPECT_FAILS(configuration, "gone.xml", conf.add_file(dir.path("gone.xml")));
  EXPECT_FAILS(configuration, "site.xml, line 3", add("\n<property></name>"));
  EXPECT_FAILS(configuration, "gone.xml", add("<xi:include href='gone.xml'/>"));
  EXPECT_FAILS(configuration, "include itself", add("<xi:include href='site.xml'/>"));
  EXPECT_FAILS(configuration, "only local", add("<xi:include href='http://127.0.0.1/a.xml'/>"));
  const std::string entities = "<!DOCTYPE configuration [<!ENTITY e 'x'>]>" + site_xml("&e;");
  EXPECT_FAILS(configuration, "entities", conf.add_file(dir.write("e.xml", entities)));
}

TEST_F(SiteFiles, OldAndNewKeysAreOneSetting) {
  add(property_xml("dfs.blocksize", "1m") + property_xml("dfs.block.size", "2m") +
      property_xml("fs.defaultFS", "hdfs://ns") + property_xml("k", "${fs.default.name}/tmp"));
  EXPECT_EQ(conf.get_size("dfs.blocksize"), 2 << 20);
  EXPECT_EQ(conf.get("k"), "hdfs://ns/tmp");
}

TEST(Configuration, ExpandsVariables) {
  const ScopedVariable full("FULL", "x");
  const ScopedVariable empty("EMPTY", "");
  const ScopedVariable unset("UNSET", std::nullopt);
  const auto expand = [](std::string_view text) { return with(text).get("k"); };
  EXPECT_EQ(expand("${env.FULL}|${env.EMPTY}|${env.FULL:-d}"), "x||x");
  EXPECT_EQ(expand("${env.EMPTY:-d}|${env.EMPTY-d}|${env.UNSET-d-e}"), "d||d-e");
  EXPECT_EQ(expand("${env.UNSET:-${env.FULL}}"), "x");
  EXPECT_EQ(expand("${env.FULL}${env.UNSET}${env.FULL}"), "x${env.UNSET}${env.FULL}");
  EXPECT_EQ(expand("${} ${a b} $${env.FULL} ${"), "${} ${a b} $x ${");
  EXPECT_EQ(expand("${env.FULL}${k}"), "${env.FULL}${k}");
  EXPECT_EQ(expand("${hadoop.tmp.dir}"),
            "/tmp/hadoop-" + user_name(::getuid()).value_or("${user.name}"));
  Configuration circle = with("${other}");
  circle.set("other", "${k}", "-D");
  EXPECT_FAILS(configuration, "k (from -D)", circle.get("k"));
}

TEST(Configuration, ReadsNumbersSizesAndDurations) {
  EXPECT_EQ(with(" +12 ").get_integer("k"), 12);
  EXPECT_EQ(with("-0X1f").get_integer("k"), -31);
  EXPECT_EQ(with("0.75f").get_real("k"), 0.75);
  EXPECT_EQ(with("128M").get_size("k"), 128 << 20);
  EXPECT_EQ(with("7e").get_size("k"), std::int64_t{7} << 60);
  EXPECT_EQ(with("3").get_duration("k", 1s), 3s);
  EXPECT_EQ(with("3MS").get_duration("k", 1s), 3ms);
  EXPECT_EQ(with("2500us").get_duration("k", 1s), 2ms);
  EXPECT_EQ(with("2d").get_duration("k", 1s), 48h);
  EXPECT_EQ(with("1").get_integer("unset"), std::nullopt);
  EXPECT_TRUE(with("TRUE").get_bool("k", false));
  EXPECT_FALSE(with("False").get_bool("k", true));
  EXPECT_TRUE(with("no").get_bool("k", true));
  for (const char* bad : {"", "1.5", "128mb", "1 k", "8e", "k", "99999999999999999999"}) {
    EXPECT_FAILS(configuration, "k (from -D)", with(bad).get_size("k")) << bad;
    EXPECT_FAILS(configuration, "k (from -D)", with(bad).get_integer("k")) << bad;
    EXPECT_FAILS(configuration, "k (from -D)", with(bad).get_duration("k", 1s)) << bad;
  }
}

TEST(Configuration, ReadsTheUmask) {
  const auto umask = [](const char* text) { return with(text, "dfs.umaskmode").umask(); };
  EXPECT_EQ(Configuration().umask(), 022);
  EXPECT_EQ(umask("0027"), 027);
  EXPECT_EQ(umask("u=rwx, g=rx,o="), 027);
  EXPECT_EQ(umask("a+rx,u+w"), 0522);
  EXPECT_EQ(umask("a=rwx,o-w"), 007);
  for (const char* bad : {"22", "1022", "088", "u=rwX", "rwx", ""}) {
    EXPECT_FAILS(configuration, "umask", umask(bad)) << bad;
  }
}

TEST(Configuration, ErrorsShowNoSecret) {
  Configuration conf = with("hunter2", "store.Password");
  conf.set("k", "${store.Password}", "-D");
  for (const char* key : {"store.Password", "k"}) {
    const auto result = attempt([&] { return conf.get_integer(key); });
    ASSERT_FALSE(result);
    EXPECT_THAT(result.error().message(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace howdah::hadoop
