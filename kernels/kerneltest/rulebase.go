package kerneltest

var ruleBaseTests []test
