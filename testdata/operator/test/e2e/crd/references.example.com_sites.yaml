---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sites.references.example.com
spec:
  group: references.example.com
  names:
    kind: Site
    listKind: SiteList
    plural: sites
    singular: site
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Site names Secrets and a GitRepository.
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
            description: SiteSpec is a Site's desired state.
            properties:
              source:
                description: SourceReference names an object of any kind.
                properties:
                  apiVersion:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                required:
                - kind
                - name
                type: object
              tls:
                description: TLS names a Secret, which has the Site's own name by
                  default.
                properties:
                  secretName:
                    type: string
                type: object
              token:
                type: string
              volumes:
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: SiteStatus is a Site's observed state.
            properties:
              published:
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
