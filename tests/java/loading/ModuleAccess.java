// A class in a named module reaches another module's only once it reads that module and the package is exported to it.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

public class ModuleAccess {
    static class Loader extends ClassLoader {
        int probes;

        void define(String name, ClassDesc named) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of(name), c -> c.withFlags(ACC_PUBLIC)
                    .withMethodBody("get", MethodTypeDesc.of(CD_Class), ACC_PUBLIC | ACC_STATIC, b -> b.ldc(named).areturn()));
            defineClass(name, bytes, 0, bytes.length);
        }

        // A failed resolution is final, so each attempt needs a new class.
        void expect(String fromPackage, String target, String denial) throws ReflectiveOperationException {
            String name = fromPackage + ".Probe" + probes++;
            define(name, ClassDesc.of(target));
            try {
                Object found = loadClass(name).getMethod("get").invoke(null);
                assert denial == null && found == loadClass(target) : name + " reached " + target;
            } catch (InvocationTargetException e) {
                if (denial == null || !(e.getCause() instanceof IllegalAccessError error) || !error.getMessage().contains(denial)) throw e;
            }
        }
    }

    static ModuleLayer.Controller defineLayer(ClassLoader loader, ModuleDescriptor... descriptors) {
        Set<ModuleReference> references = Stream.of(descriptors).map(descriptor -> new ModuleReference(descriptor, null) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        }).collect(Collectors.toSet());
        ModuleFinder finder = new ModuleFinder() {
            public Set<ModuleReference> findAll() { return references; }
            public Optional<ModuleReference> find(String name) {
                return references.stream().filter(reference -> reference.descriptor().name().equals(name)).findAny();
            }
        };
        Configuration configuration = ModuleLayer.boot().configuration()
                .resolve(finder, ModuleFinder.of(), Stream.of(descriptors).map(ModuleDescriptor::name).toList());
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    }

    static void expectRefusal(ClassLoader loader, ModuleDescriptor descriptor, String reason) {
        try {
            defineLayer(loader, descriptor);
            throw new AssertionError("defined " + descriptor);
        } catch (LayerInstantiationException e) {
            assert e.getMessage().contains(reason) : e;
        }
    }

    public static void main(String[] args) throws Exception {
        Loader loader = new Loader();
        ModuleLayer.Controller controller = defineLayer(loader,
                ModuleDescriptor.newModule("user").exports("user").build(),
                ModuleDescriptor.newModule("other").requires("library").requires("wide").exports("other").build(),
                ModuleDescriptor.newOpenModule("wide").packages(Set.of("wide")).build(),
                ModuleDescriptor.newModule("library").exports("api").packages(Set.of("internal")).build());
        Module user = controller.layer().findModule("user").orElseThrow();
        Module library = controller.layer().findModule("library").orElseThrow();
        for (String name : List.of("api.Api", "internal.Detail", "wide.Wide", "loose.Loose")) loader.define(name, CD_Object);
        assert loader.loadClass("api.Api").arrayType().getModule() == library;
        assert loader.loadClass("loose.Loose").getModule() == loader.getUnnamedModule();
        assert int[].class.getModule() == Object.class.getModule() && Object.class.getModule().getName().equals("java.base");

        loader.expect("user", "api.Api", "module user does not read module library");
        controller.addReads(user, library);
        loader.expect("user", "api.Api", null);
        loader.expect("user", "internal.Detail", "module library does not export internal to module user");
        controller.addExports(library, "internal", user);
        loader.expect("user", "internal.Detail", null);
        loader.expect("other", "internal.Detail", "does not export internal to module other");
        loader.expect("other", "wide.Wide", null);
        loader.expect("user", "loose.Loose", "module user does not read unnamed module");
        controller.addReads(user, loader.getUnnamedModule());
        loader.expect("user", "loose.Loose", null);
        loader.expect("loose", "api.Api", null);
        loader.expect("loose", "internal.Detail", "does not export internal to unnamed module");
        controller.addExports(library, "internal", loader.getUnnamedModule());
        loader.expect("loose", "internal.Detail", null);

        expectRefusal(loader, ModuleDescriptor.newModule("user").build(), "Module user is already defined");
        expectRefusal(loader, ModuleDescriptor.newModule("late").exports("api").build(), "already in another module, library");
        expectRefusal(loader, ModuleDescriptor.newModule("late").exports("loose").build(), "already in the unnamed module");
    }
}
