// Parses, edits and converts JSON. With an argument, repeats that many times.
#include <cstdio>
#include <nlohmann/json.hpp>

int main(int count, char **arguments) {
  using nlohmann::json;
  std::string text;
  for (long turn = count > 1 ? std::strtol(arguments[1], nullptr, 10) : 1; turn > 0; --turn) {
    json value = json::parse(R"({"name": "caf\u00e9", "sizes": [1, -2, 3.5e10], "inner": {"on": true, "no": null}})");
    for (int i = 0; i < 20; ++i)
      value["rows"].push_back({{"id", i}, {"ratio", i / 3.0}});
    text = json::from_cbor(json::to_cbor(value)).dump(1);
  }
  try {
    text += json::parse("[1, 2").dump();
  } catch (const json::parse_error &error) {
    text += error.what();
  }
  std::puts(text.c_str());
}
