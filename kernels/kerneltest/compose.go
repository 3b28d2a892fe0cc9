package kerneltest

var composeTests []test
