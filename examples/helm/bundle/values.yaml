greeting: Hello
replicas: 1
image: busybox:1.37
