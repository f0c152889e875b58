#include "orders.h"

nlohmann::json makeOrders(int Count) {
  nlohmann::json Orders = nlohmann::json::array();
  for (int Id = 0; Id < Count; ++Id)
    Orders.push_back({{"id", Id}, {"price", Id % 97 * 0.25}, {"tags", {"new", std::to_string(Id % 7)}}});
  return nlohmann::json::parse(Orders.dump());
}
