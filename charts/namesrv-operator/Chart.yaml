apiVersion: v2
name: namesrv-operator
description: Runs Apache RocketMQ name servers whose restarts no application notices
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
keywords: [rocketmq, nameserver, operator]
