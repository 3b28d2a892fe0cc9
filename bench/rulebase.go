package main

var ruleBaseWorkloads []workload
