import static java.lang.constant.ConstantDescs.CD_long;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/** The loads that define, compile, invalidate and drop classes. No name is used twice, so that symbols must go too. */
final class ClassLoads {
    private static final String TEMPLATE = tenant0000000000.Tenant.class.getPackageName();
    /** Some tenants stay for a while, and are old when they die. */
    private static final LongConsumer[] LODGERS = new LongConsumer[8];
    private static long tenants, hiddenClasses;

    /** Defines the classes of the template's package under a new package name of the same length. */
    private static final class TenantLoader extends ClassLoader {
        final String packageName = String.format("tenant%010d", ++tenants);

        /** The JDK's loaders keep a lock for every name that they are asked for, so the new ones do not go there. */
        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith(packageName)) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String file = "/" + name.replace(packageName, TEMPLATE).replace('.', '/') + ".class";
            try (InputStream in = ClassLoads.class.getResourceAsStream(file)) {
                if (in == null) throw new ClassNotFoundException(name);
                String template = new String(in.readAllBytes(), ISO_8859_1);
                byte[] bytes = template.replace(TEMPLATE, packageName).getBytes(ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        void defineModule() {
            ModuleDescriptor descriptor = ModuleDescriptor.newModule(packageName).exports(packageName).build();
            ModuleReference module = new ModuleReference(descriptor, null) {
                @Override
                public ModuleReader open() { throw new UnsupportedOperationException("the loader finds the classes"); }
            };
            ModuleFinder finder = new ModuleFinder() {
                @Override
                public Optional<ModuleReference> find(String name) {
                    return Optional.of(module).filter(_ -> name.equals(packageName));
                }

                @Override
                public Set<ModuleReference> findAll() { return Set.of(module); }
            };
            ModuleLayer boot = ModuleLayer.boot();
            boot.defineModules(boot.configuration().resolve(finder, ModuleFinder.of(), Set.of(packageName)), _ -> this);
        }
    }

    private ClassLoads() {}

    static void hostTenant(SplittableRandom random) throws ReflectiveOperationException {
        TenantLoader loader = new TenantLoader();
        if (random.nextInt(4) == 0) loader.defineModule();
        Class<?> type = loader.loadClass(loader.packageName + ".Tenant");
        LongConsumer tenant = (LongConsumer) type.getConstructor().newInstance();
        tenant.accept(random.nextLong());
        int room = random.nextInt(LODGERS.length);
        if (LODGERS[room] != null) LODGERS[room].accept(random.nextLong());
        if (random.nextInt(4) == 0) LODGERS[room] = tenant;
    }

    /** Each class is called often enough to be compiled, and dies apart from its loader. */
    static void defineHiddenClasses(SplittableRandom random) throws ReflectiveOperationException {
        for (int i = 0; i < 8; i++) {
            long factor = random.nextLong();
            String name = "times" + ++hiddenClasses;
            byte[] bytes = ClassFile.of().build(ClassDesc.of("Hidden" + name), type -> type.withMethodBody(
                name, MethodTypeDesc.of(CD_long, CD_long), ClassFile.ACC_STATIC,
                code -> code.ldc(name).pop().lload(0).ldc(factor).lmul().lreturn()));
            MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
            MethodHandle handle =
                lookup.findStatic(lookup.lookupClass(), name, MethodType.methodType(long.class, long.class));
            long calls = random.nextInt(20_000), sum = 0;
            for (long call = 0; call < calls; call++) sum += invoke(handle, call);
            Soak.require(sum == calls * (calls - 1) / 2 * factor, "a hidden class has computed wrongly");
        }
    }

    private static long invoke(MethodHandle handle, long argument) {
        try {
            return (long) handle.invokeExact(argument);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
