apiVersion: apps/v1
kind: Deployment
metadata:
  name: hello
spec:
  replicas: 1
  selector:
    matchLabels:
      app: hello
  template:
    metadata:
      labels:
        app: hello
    spec:
      containers:
        - name: server
          image: busybox:1.37
          command: [httpd, -f, -p, '8080', -h, /page]
          volumeMounts:
            - name: page
              mountPath: /page
      volumes:
        - name: page
          configMap:
            name: hello
---
apiVersion: v1
kind: Service
metadata:
  name: hello
spec:
  selector:
    app: hello
  ports:
    - port: 80
      targetPort: 8080
