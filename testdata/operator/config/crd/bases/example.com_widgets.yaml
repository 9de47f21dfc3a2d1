---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: widgets.example.com
spec:
  group: example.com
  names:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    singular: widget
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Widget is a replicated server with its settings and a dashboard.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: WidgetSpec is what the user wants.
            properties:
              image:
                description: Image is the server's container image.
                minLength: 1
                type: string
              paused:
                description: Paused stops the operator from changing anything, until
                  the Widget is deleted.
                type: boolean
              replicas:
                default: 1
                description: Replicas is the number of Pods.
                format: int32
                minimum: 0
                type: integer
              settings:
                additionalProperties:
                  type: string
                description: Settings are mounted as files under /etc/widget.
                type: object
              tlsSecret:
                description: TLSSecret names a Secret to mount at /etc/tls. The Pods
                  restart when it changes.
                type: string
            required:
            - image
            type: object
          status:
            description: WidgetStatus is what the operator last saw.
            properties:
              observedGeneration:
                description: ObservedGeneration is the generation that the children
                  were made from.
                format: int64
                type: integer
              runningPods:
                description: RunningPods counts the Pods in the Running phase.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must fit in a label
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
