apiVersion: v2
name: nameserver
description: One set of Apache RocketMQ name servers, run by namesrv-operator
type: application
version: 0.2.0
kubeVersion: ">=1.30.0-0"
keywords: [rocketmq, nameserver]
