package events

// Every combination of fields, only, when, becomes and dropDeletes, with sets of
// skip and of ignored lifecycle metadata spread over them.

// +kube:predicate:for=Task,name=Mix00,ignore=metadata.ownerReferences,skip=update
// +kube:predicate:for=Task,name=Mix01,fields=spec.image,ignore=metadata.ownerReferences,skip={create,resync}
// +kube:predicate:for=Task,name=Mix02,becomes=status.phase==Done,ignore=metadata.finalizers,skip=create
// +kube:predicate:for=Task,name=Mix03,fields=spec.image,becomes=status.phase==Done,ignore=metadata.ownerReferences
// +kube:predicate:for=Task,name=Mix04,when=!spec.paused
// +kube:predicate:for=Task,name=Mix05,fields=spec.image,when=!spec.paused,skip={generic,resync}
// +kube:predicate:for=Task,name=Mix06,when=!spec.paused,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences}
// +kube:predicate:for=Task,name=Mix07,fields=spec.image,when=!spec.paused,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences},skip=resync
// +kube:predicate:for=Task,name=Mix08,only=spec.class==mine,skip={create,update,generic}
// +kube:predicate:for=Task,name=Mix09,fields=spec.image,only=spec.class==mine,ignore=metadata.finalizers,skip=resync
// +kube:predicate:for=Task,name=Mix10,only=spec.class==mine,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences}
// +kube:predicate:for=Task,name=Mix11,fields=spec.image,only=spec.class==mine,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences},skip=generic
// +kube:predicate:for=Task,name=Mix12,only=spec.class==mine,when=!spec.paused,skip={update,resync}
// +kube:predicate:for=Task,name=Mix13,fields=spec.image,only=spec.class==mine,when=!spec.paused,ignore={metadata.finalizers,metadata.ownerReferences}
// +kube:predicate:for=Task,name=Mix14,only=spec.class==mine,when=!spec.paused,becomes=status.phase==Done,skip={create,generic,resync}
// +kube:predicate:for=Task,name=Mix15,fields=spec.image,only=spec.class==mine,when=!spec.paused,becomes=status.phase==Done,ignore=metadata.finalizers,skip={create,generic,resync}
// +kube:predicate:for=Task,name=Mix16,ignore=metadata.finalizers,dropDeletes=true,skip=update
// +kube:predicate:for=Task,name=Mix17,fields=spec.image,ignore=metadata.finalizers,dropDeletes=true,skip=generic
// +kube:predicate:for=Task,name=Mix18,becomes=status.phase==Done,ignore=metadata.finalizers,dropDeletes=true,skip=create
// +kube:predicate:for=Task,name=Mix19,fields=spec.image,becomes=status.phase==Done,ignore=metadata.ownerReferences,dropDeletes=true,skip=create
// +kube:predicate:for=Task,name=Mix20,when=!spec.paused,ignore=metadata.finalizers,dropDeletes=true,skip={create,update}
// +kube:predicate:for=Task,name=Mix21,fields=spec.image,when=!spec.paused,dropDeletes=true,skip={generic,resync}
// +kube:predicate:for=Task,name=Mix22,when=!spec.paused,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences},dropDeletes=true
// +kube:predicate:for=Task,name=Mix23,fields=spec.image,when=!spec.paused,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences},dropDeletes=true,skip=resync
// +kube:predicate:for=Task,name=Mix24,only=spec.class==mine,ignore=metadata.ownerReferences,dropDeletes=true
// +kube:predicate:for=Task,name=Mix25,fields=spec.image,only=spec.class==mine,ignore=metadata.ownerReferences,dropDeletes=true,skip=generic
// +kube:predicate:for=Task,name=Mix26,only=spec.class==mine,becomes=status.phase==Done,ignore={metadata.finalizers,metadata.ownerReferences},dropDeletes=true,skip=generic
// +kube:predicate:for=Task,name=Mix27,fields=spec.image,only=spec.class==mine,becomes=status.phase==Done,dropDeletes=true
// +kube:predicate:for=Task,name=Mix28,only=spec.class==mine,when=!spec.paused,ignore=metadata.ownerReferences,dropDeletes=true,skip={update,generic}
// +kube:predicate:for=Task,name=Mix29,fields=spec.image,only=spec.class==mine,when=!spec.paused,ignore=metadata.finalizers,dropDeletes=true,skip={create,generic}
// +kube:predicate:for=Task,name=Mix30,only=spec.class==mine,when=!spec.paused,becomes=status.phase==Done,dropDeletes=true
// +kube:predicate:for=Task,name=Mix31,fields=spec.image,only=spec.class==mine,when=!spec.paused,becomes=status.phase==Done,ignore=metadata.ownerReferences,dropDeletes=true
