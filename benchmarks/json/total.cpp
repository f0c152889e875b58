#include "orders.h"

double totalOf(const nlohmann::json &Orders) {
  const nlohmann::json Wanted = nlohmann::json::parse(R"(["new", "3"])");
  double Total = 0;
  for (const nlohmann::json &Order : Orders)
    if (Order.contains("price") && Order.at("tags") != Wanted)
      Total += Order.at("price").get<double>();
  return Total;
}
