package main

var denseWorkloads []workload
