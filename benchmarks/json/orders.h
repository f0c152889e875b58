// A program of three files that all use nlohmann-json.
#pragma once

#include <nlohmann/json.hpp>

nlohmann::json makeOrders(int Count);
double totalOf(const nlohmann::json &Orders);
