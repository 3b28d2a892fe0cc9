package kerneltest

var denseTests []test
