---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: depots.shop.example.org
spec:
  group: shop.example.org
  names:
    kind: Depot
    listKind: DepotList
    plural: depots
    singular: depot
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Depot has one relation of each sort, for objects in another cluster.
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
            description: Spec is the desired state of each kind.
            properties:
              interval:
                description: Interval takes any string on the API server, and only
                  a duration in Go.
                type: string
              paused:
                type: boolean
              secret:
                type: string
              selector:
                additionalProperties:
                  type: string
                type: object
            type: object
          status:
            description: Status is the observed state of each kind.
            properties:
              state:
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
