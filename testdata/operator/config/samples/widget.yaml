apiVersion: example.com/v1
kind: Widget
metadata:
  name: hello
spec:
  image: nginx:1.29
  replicas: 2
  settings:
    greeting: hello
