package main

var composeWorkloads []workload
