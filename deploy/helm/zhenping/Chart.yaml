apiVersion: v2
name: zhenping
description: Finds the complaints hidden in five-star Chinese reviews, on a Kafka stream
type: application
version: 0.2.0
appVersion: 0.2.0
